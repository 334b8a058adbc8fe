package toolkit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// The profile of NVIDIA's installer. conda's differs, because it keeps nvvm/ and bin/ under targets/.
const nvidiaProfile = `
TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
LD_LIBRARY_PATH += $(TOP)/lib:
PATH += $(CICC_PATH):$(_HERE_):
INCLUDES += "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)
SYSTEM_INCLUDES += "-isystem" "$(TOP)/$(_TARGET_DIR_)/include/cccl" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)/stubs" "-L$(TOP)/$(_TARGET_DIR_)/lib$(_TARGET_SIZE_)"
CUDAFE_FLAGS +=
PTXAS_FLAGS +=
`

// nvidiaLayout arranges conda's toolkit as NVIDIA's installer does: /usr/local/cuda is a link to a versioned
// directory, whose include/ and lib64/ are links into targets/.
func nvidiaLayout(t *testing.T, pair harness.Pair) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	conda, condaTarget := pair.Toolkit(t), pair.TargetDir(t)
	parent := t.TempDir()
	root, target := filepath.Join(parent, "cuda-"+pair.CUDA), filepath.Join("targets", filepath.Base(condaTarget))
	must(os.MkdirAll(filepath.Join(root, "bin"), 0o755))
	must(os.MkdirAll(filepath.Join(root, target), 0o755))

	links := map[string]string{
		"nvvm":              filepath.Join(conda, "nvvm"),
		target + "/include": filepath.Join(condaTarget, "include"),
		target + "/lib":     filepath.Join(condaTarget, "lib"),
		"include":           target + "/include",
		"lib64":             target + "/lib",
		"../cuda":           filepath.Base(root),
	}
	for _, tool := range []string{"crt", "cudafe++", "cuobjdump", "fatbinary", "nvdisasm", "nvlink", "ptxas"} {
		links["bin/"+tool] = filepath.Join(conda, "bin", tool)
	}
	for name, to := range links {
		must(os.Symlink(to, filepath.Join(root, name)))
	}
	// A copy, since following a link to nvcc would lead back to conda's layout.
	harness.Exec(t, root, "cp", filepath.Join(conda, "bin", "nvcc"), "bin")
	must(os.WriteFile(filepath.Join(root, "bin", "nvcc.profile"), []byte(nvidiaProfile), 0o644))
	return filepath.Join(parent, "cuda")
}

func TestToolkitInNVIDIALayout(t *testing.T) {
	toolkit := nvidiaLayout(t, harness.NVCC13)
	for _, pair := range harness.Compilers {
		t.Run(pair.String(), func(t *testing.T) {
			// Bazel gives each sandbox an empty /tmp.
			bazel := harness.Shared(t).Bazel(pair, harness.TwoArchs, "--sandbox_add_mount_pair="+filepath.Dir(toolkit))
			bazel.Env = []string{"CUDA_PATH=" + toolkit}
			harness.ExpectImages(t, bazel, map[string][]string{"//archs:from_flags": harness.TwoArchsImages})
		})
	}
}
