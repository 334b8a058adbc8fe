// Package headers gives Gazelle the tables of headers.bzl, which the rules use too.
package headers

import (
	_ "embed"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

//go:embed headers.bzl
var source []byte

// Each table maps a name to headers, and to prefixes that end in *.
var (
	Toolkit  = table("TOOLKIT_HEADERS")
	Products = table("PRODUCT_HEADERS")
	Core     = table("CORE_HEADERS")
)

func table(name string) map[string][]string {
	file, err := build.ParseBzl("headers.bzl", source)
	if err != nil {
		panic(err)
	}
	rows := map[string][]string{}
	for _, statement := range file.Stmt {
		if assign, ok := statement.(*build.AssignExpr); ok && build.FormatString(assign.LHS) == name {
			for _, row := range assign.RHS.(*build.DictExpr).List {
				rows[row.Key.(*build.StringExpr).Value] = strings.Fields(row.Value.(*build.StringExpr).Value)
			}
		}
	}
	return rows
}
