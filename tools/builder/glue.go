package main

import (
	"flag"
	"slices"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/facts"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/glue"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/link/unit"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/elfobj"
)

// glueVerb writes the host side of a device link: C code that registers it, an object with its fatbin,
// one with its claims, and its own copy of cudadevrt.
func glueVerb(flags *flag.FlagSet) func(*job) error {
	cpu := flags.String("cpu", "", "the target's CPU")
	fatbin := flags.String("fatbin", "", "the linked fatbin")
	deviceRuntime := flags.String("device-runtime", "", "libcudadevrt.a")
	imageOutput := flags.String("image", "", "where to write the object with the fatbin")
	claimsOutput := flags.String("claims", "", "where to write the object that collides with overlapping links")
	runtimeOutput := flags.String("cudadevrt", "", "where to write the copy of cudadevrt")
	units := list(flags, "unit", "a label, a tab and a source")
	covers := list(flags, "covers", "a label whose device code is in the closure")
	sealed := list(flags, "sealed", "a label whose device code another link holds")
	exclusive := list(flags, "exclusive", "a label that no other link in the same archive may name so")
	pulls := list(flags, "pull", "a symbol by which a library without sources asks for a link")
	results := list(flags, "result", "how the link of one arch ended")
	problems := list(flags, "error", "a fault that analysis found in a link that a library offers")

	return func(j *job) error {
		machine, err := elfobj.MachineFor(*cpu)
		if err != nil {
			return err
		}
		isSealed := set(*sealed)
		link := glue.Link{Label: j.label, Errors: *problems, Pulls: *pulls}
		link.Covers = slices.DeleteFunc(*covers, func(label string) bool { return isSealed[label] })
		link.Exclusive = slices.DeleteFunc(*exclusive, func(label string) bool { return isSealed[label] })
		for _, value := range *units {
			u, err := unit.Parse(value)
			if err != nil {
				return err
			}
			if !isSealed[u.Label] {
				link.Modules = append(link.Modules, glue.Module{ID: u.ID(), Label: u.Label, Presence: u.PresenceSymbol()})
			}
		}
		if err := addResults(&link, *results); err != nil {
			return err
		}
		if err := link.AdoptDeviceRuntime(j.Output(*runtimeOutput), machine, *deviceRuntime); err != nil {
			return err
		}
		if err := link.WriteImage(j.Output(*imageOutput), machine, *fatbin); err != nil {
			return err
		}
		if err := link.WriteClaims(j.Output(*claimsOutput), machine); err != nil {
			return err
		}
		return link.WriteSource(j.Output(j.output))
	}
}

// addResults adds what any arch's link took from prebuilt files, or failed at.
func addResults(link *glue.Link, paths []string) error {
	seen := map[string]bool{}
	for _, path := range paths {
		var result facts.LinkResult
		if err := facts.Read(path, &result); err != nil {
			return err
		}
		for _, id := range result.GetPrebuiltModuleIds() {
			if !seen[id] {
				seen[id] = true
				link.Modules = append(link.Modules, glue.Module{ID: id})
			}
		}
		for _, problem := range result.GetErrors() {
			if !slices.Contains(link.Errors, problem) {
				link.Errors = append(link.Errors, problem)
			}
		}
	}
	return nil
}
