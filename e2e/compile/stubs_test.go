package compile

import (
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// nvcc 13 makes these stubs static by itself, and so cannot link the explicit instantiation.
func TestEachLaunchReachesItsOwnKernel(t *testing.T) {
	for _, pair := range []harness.Pair{harness.Clang22CUDA13, harness.NVCC12} {
		t.Run(pair.String(), func(t *testing.T) {
			build := harness.Shared(t).Bazel(pair, oneArch).Build(t, "//stubs:all")
			for _, name := range []string{"libraries", "libraries_so", "libraries_rdc_so"} {
				recording := build.Record(t, "//stubs:"+name)
				var images [][]string
				for _, launch := range recording.Launches {
					if launch.Module == 0 {
						t.Fatalf("%s launches a kernel that is not registered", name)
					}
					images = append(images, recording.Modules[launch.Module-1].ImageNames())
				}
				harness.ExpectEqual(t, "the code that "+name+" launches", images, [][]string{{"sm_80"}, {"sm_90a"}})
			}
			for _, name := range []string{"launches", "launches_rdc"} {
				harness.ExpectEqual(t, name, build.Record(t, "//stubs:"+name).Launched(),
					[]string{"_Z5Firstv", "_Z5Earlyv", "_Z5Earlyv", "_Z3AddPi", "_Z3SubPi", "_Z4FillIiEvPT_"})
			}
		})
	}
}
