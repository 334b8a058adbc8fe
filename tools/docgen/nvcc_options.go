package main

import (
	"fmt"
	"strings"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

const nvccOptionsPage = `<!-- Generated from tools/internal/options by "tools/dev generate". -->

# nvcc's options

This page says what becomes of each of nvcc's options when you write it in copts. [Options](options.md) has the general rules.

## The same under both compilers

%s

## Translated for clang

nvcc gets these as you wrote them. Where values are listed, clang refuses any other. "Nothing" means that clang behaves so
without being asked, or has no such warning.

| Option | What clang is given |
|---|---|
%s
## Only for nvcc

Under clang these are refused, so put them in a select() on the compiler.

%s

## Ignored

| Option | Reason |
|---|---|
%s
## Refused

| Option | What to do |
|---|---|
%s`

// nvccOptions writes the table that the builder routes options by.
func nvccOptions() string {
	var same, onlyNVCC []string
	var translated, ignored, refused string
	for _, d := range options.Describe() {
		names := "`" + strings.Join(d.Names, "`, `") + "`"
		switch {
		case d.Same:
			same = append(same, "- "+names)
		case d.Ignored != "":
			ignored += fmt.Sprintf("| %s | %s%s. |\n", names, strings.ToUpper(d.Ignored[:1]), d.Ignored[1:])
		case d.Refused != "":
			refused += fmt.Sprintf("| %s | %s |\n", names, d.Refused)
		case d.Clang != nil:
			translated += fmt.Sprintf("| %s | %s |\n", names, strings.Join(d.Clang, "; "))
		default:
			onlyNVCC = append(onlyNVCC, "- "+names)
		}
	}
	return fmt.Sprintf(nvccOptionsPage, strings.Join(same, "\n"), translated, strings.Join(onlyNVCC, "\n"), ignored, refused)
}
