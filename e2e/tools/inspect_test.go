package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

const inspectedSource = `
__device__ int counter;
__device__ __noinline__ float pick(float *p, int n) {
  volatile float a[40];
  for (int i = 0; i < 40; i++) a[i] = p[i];
  return a[n];
}
__device__ __noinline__ int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
extern "C" __global__ void plain(float *p) { p[threadIdx.x] = counter; }
__global__ void stacky(float *p, int n) { p[0] = pick(p, n); }
__global__ void recursive(int *p) { p[0] = fib(p[1]); }
template <int N> __global__ void tile(float *p) {
  __shared__ float s[N];
  s[threadIdx.x] = p[threadIdx.x];
  __syncthreads();
  p[0] = s[N - 1 - threadIdx.x];
}
static __global__ void internal(float *p) { p[1] = 2; }
int main() {
  plain<<<1, 1>>>(nullptr);
  stacky<<<1, 1>>>(nullptr, 0);
  recursive<<<1, 1>>>(nullptr);
  tile<256><<<1, 1>>>(nullptr);
  internal<<<1, 1>>>(nullptr);
}
`

// An inspection is the part of the JSON report that these tests judge.
type inspection struct {
	File    struct{ Kind string }
	Fatbins []struct {
		Relocatable bool
		Images      []inspectedImage
	}
	GPUs []struct {
		Capability string `json:"compute_capability"`
		Runs       string
	}
}

type inspectedImage struct {
	Kind, Arch, Compression string
	PTXVersion              string `json:"ptx_version"`
	Size                    int64  `json:"size_bytes"`
	Kernels                 []struct {
		Symbol, Name string
		Registers    *int
		Shared       *int `json:"shared_bytes"`
		Stack        *int `json:"stack_bytes"`
	}
}

func (r inspection) images() (images []inspectedImage) {
	for _, fatbin := range r.Fatbins {
		images = append(images, fatbin.Images...)
	}
	return images
}

// An inspector runs inspect, and the cuobjdump that it must agree with, on the files in one directory.
type inspector struct{ program, cuobjdump, dir string }

func (in inspector) inspect(t *testing.T, file string) (report inspection) {
	t.Helper()
	if err := json.Unmarshal([]byte(harness.Exec(t, in.dir, in.program, "--json", file)), &report); err != nil {
		t.Fatal(err)
	}
	return report
}

var (
	dumpedImage     = regexp.MustCompile(`^(elf|ptx|nvvm) code:\n=+\narch = sm_(\w+)\ncode version = \[(\d+),(\d+)\]`)
	dumpedResources = regexp.MustCompile(`Function (\S+):\n\s+REG:(\d+) STACK:(\w+) SHARED:(\d+)`)
	dumpedKernel    = regexp.MustCompile(`(?m)^STT_FUNC +\w+ +STO_ENTRY +(\S+)$|\.entry (\S+)\(`)
)

// dumpedKernels lists the kernels in cuobjdump's text about one image. Its resource list has device functions too.
func dumpedKernels(text string, relocatable bool) (kernels []string) {
	figures := map[string]string{}
	for _, m := range dumpedResources.FindAllStringSubmatch(text, -1) {
		if relocatable { // It prints 0 for what only the device link can tell.
			m[3], m[4] = "UNKNOWN", "UNKNOWN"
		}
		figures[m[1]] = fmt.Sprintf(" registers %s stack %s shared %s", m[2], m[3], m[4])
	}
	for _, m := range dumpedKernel.FindAllStringSubmatch(text, -1) {
		kernels = append(kernels, m[1]+m[2]+figures[m[1]])
	}
	slices.Sort(kernels)
	return kernels
}

func inspectedKernels(image inspectedImage) (kernels []string) {
	figure := func(value *int) any {
		if value == nil {
			return "UNKNOWN"
		}
		return *value
	}
	for _, k := range image.Kernels {
		if image.Kind == "sass" {
			k.Symbol += fmt.Sprintf(" registers %v stack %v shared %v", figure(k.Registers), figure(k.Stack), figure(k.Shared))
		}
		kernels = append(kernels, k.Symbol)
	}
	slices.Sort(kernels)
	return kernels
}

// agree compares the images, their kernels and the sizes of the cubins with what cuobjdump finds.
func (in inspector) agree(t *testing.T, file, kind string) inspection {
	t.Helper()
	report := in.inspect(t, file)
	if report.File.Kind != kind {
		t.Errorf("%s: got kind %s, want %s", file, report.File.Kind, kind)
	}
	dump := harness.Exec(t, in.dir, in.cuobjdump, "--all-fatbin", "--dump-resource-usage", "--dump-elf-symbols", "--dump-ptx", file)
	dumps := strings.Split(dump, "\nFatbin ")[1:]
	if len(dumps) == 0 || len(dumps) != len(report.images()) {
		t.Fatalf("%s: cuobjdump finds %d images, and inspect %d", file, len(dumps), len(report.images()))
	}
	var sizes []int64
	for _, fatbin := range report.Fatbins {
		for _, image := range fatbin.Images {
			m := dumpedImage.FindStringSubmatch(dumps[0])
			if m == nil {
				t.Fatalf("%s: cannot read cuobjdump's %.200q", file, dumps[0])
			}
			heading := map[string]string{"elf": "sass sm_%[1]s ", "ptx": "ptx compute_%s %s.%s", "nvvm": "lto_ir lto_%[1]s "}[m[1]]
			want := append([]string{fmt.Sprintf(heading, m[2], m[3], m[4])}, dumpedKernels(dumps[0], fatbin.Relocatable)...)
			got := append([]string{image.Kind + " " + image.Arch + " " + image.PTXVersion}, inspectedKernels(image)...)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s (-cuobjdump +inspect):\n%s", file, diff)
			}
			if dumps = dumps[1:]; image.Kind == "sass" {
				sizes = append(sizes, image.Size)
			}
		}
	}
	slices.Sort(sizes)
	if diff := cmp.Diff(in.extractedSizes(t, file), sizes); diff != "" {
		t.Errorf("%s: sizes of the cubins (-cuobjdump +inspect):\n%s", file, diff)
	}
	return report
}

func (in inspector) extract(t *testing.T, file string) []string {
	t.Helper()
	dir := t.TempDir()
	harness.Exec(t, dir, in.cuobjdump, "--all-fatbin", "--extract-elf", "all", filepath.Join(in.dir, file))
	cubins, err := filepath.Glob(filepath.Join(dir, "*.cubin"))
	if err != nil || len(cubins) == 0 {
		t.Fatalf("cuobjdump extracted no cubin from %s: %v", file, err)
	}
	return cubins
}

func (in inspector) extractedSizes(t *testing.T, file string) (sizes []int64) {
	t.Helper()
	for _, cubin := range in.extract(t, file) {
		info, err := os.Stat(cubin)
		if err != nil {
			t.Fatal(err)
		}
		sizes = append(sizes, info.Size())
	}
	slices.Sort(sizes)
	return sizes
}

func (r inspection) expectRuns(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, gpu := range r.GPUs {
		if want[gpu.Capability] != "" {
			got[gpu.Capability] = gpu.Runs
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("GPUs (-want +got):\n%s", diff)
	}
}

func (r inspection) expectKernelNames(t *testing.T) {
	t.Helper()
	images := r.images()
	var got []string
	for _, kernel := range images[len(images)-1].Kernels {
		got = append(got, kernel.Name)
	}
	slices.Sort(got)
	want := []string{"internal(float*)", "plain", "recursive(int*)", "stacky(float*, int)", "tile<256>(float*)"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("names (-want +got):\n%s", diff)
	}
}

func TestInspectAgreesWithCuobjdump(t *testing.T) {
	program := filepath.Join(t.TempDir(), "inspect")
	harness.Exec(t, harness.Checkout(), "go", "build", "-buildvcs=false", "-o", program, "./tools/inspect")
	for _, pair := range []harness.Pair{harness.NVCC13, harness.NVCC12, harness.Clang22CUDA13} {
		t.Run(pair.String(), func(t *testing.T) {
			in := inspector{program, filepath.Join(pair.Toolkit(t), "bin", "cuobjdump"), t.TempDir()}
			if err := os.WriteFile(filepath.Join(in.dir, "k.cu"), []byte(inspectedSource), 0o644); err != nil {
				t.Fatal(err)
			}
			if pair.Compiler == "clang" {
				pair.Driver(t, in.dir, "-c", "-O2", "-fgpu-rdc", "--offload-arch=sm_90", "k.cu")
				in.agree(t, "k.o", "object").expectKernelNames(t)
				return
			}
			t.Run("whole program", func(t *testing.T) { in.checkWholeProgram(t, pair) })
			t.Run("relocatable", func(t *testing.T) { in.checkRelocatable(t, pair) })
			t.Run("NVIDIA's archive", func(t *testing.T) {
				in := inspector{in.program, in.cuobjdump, filepath.Join(pair.TargetDir(t), "lib")}
				in.agree(t, "libcudadevrt.a", "archive")
			})
		})
	}
}

func (in inspector) checkWholeProgram(t *testing.T, pair harness.Pair) {
	archs := []string{
		"-gencode=arch=compute_80,code=[sm_80,compute_80]", "-gencode=arch=compute_90a,code=sm_90a",
		"-gencode=arch=compute_100f,code=[sm_100f,compute_100f]", "-gencode=arch=compute_120a,code=sm_120a",
	}
	pair.Driver(t, in.dir, append(archs, "-c", "-Xcompiler=-fPIC", "k.cu")...)
	in.agree(t, "k.o", "object").expectKernelNames(t)

	// nvcc adds a fatbin without PTX to the program, which must not count against JIT.
	pair.Driver(t, in.dir, append(archs, "k.o", "-o", "program", "-L"+filepath.Join(pair.TargetDir(t), "lib"))...)
	in.agree(t, "program", "program").expectRuns(t, map[string]string{
		"7.5": "no", "8.6": "native", "9.0": "native", "10.3": "native", "11.0": "jit", "12.0": "native", "12.1": "jit",
	})
	pair.Link(t, in.dir, "-shared", "k.o", "-o", "libk.so")
	in.agree(t, "libk.so", "shared_library")
	harness.Exec(t, in.dir, "cp", "k.o", "a_member_with_a_long_name.o")
	harness.Exec(t, in.dir, "ar", "rcs", "libk.a", "k.o", "a_member_with_a_long_name.o")
	in.agree(t, "libk.a", "archive")

	pair.Driver(t, in.dir, "-ptx", "-arch=compute_80", "k.cu")
	in.inspect(t, "k.ptx").expectKernelNames(t)
	images := []string{"--image3=kind=ptx,sm=80,file=k.ptx"}
	for _, cubin := range in.extract(t, "k.o") {
		// cuobjdump's name for the file has the architecture that the cubin itself states.
		image := in.inspect(t, cubin).images()[0]
		want := dumpedKernels(harness.Exec(t, in.dir, in.cuobjdump, "--dump-resource-usage", "--dump-elf-symbols", cubin), false)
		if diff := cmp.Diff(want, inspectedKernels(image)); diff != "" || !strings.HasSuffix(cubin, "."+image.Arch+".cubin") {
			t.Errorf("%s: got %s, and (-cuobjdump +inspect):\n%s", cubin, image.Arch, diff)
		}
		images = append(images, "--image3=kind=elf,sm="+strings.TrimPrefix(image.Arch, "sm_")+",file="+cubin)
	}
	for mode, compression := range map[string]string{"speed": "lz4", "size": "zstd"} {
		file := compression + ".fatbin"
		harness.Exec(t, in.dir, filepath.Join(pair.Toolkit(t), "bin", "fatbinary"),
			append(images, "-64", "--compress-all", "--compress-mode="+mode, "--create="+file)...)
		for _, image := range in.agree(t, file, "fatbin").images() {
			if image.Compression != compression {
				t.Errorf("%s of %s: got compression %s", image.Arch, file, image.Compression)
			}
		}
		in.expectRefusalOfHalf(t, file)
	}
	in.expectRefusalOfHalf(t, "program")
}

func (in inspector) checkRelocatable(t *testing.T, pair harness.Pair) {
	pair.Driver(t, in.dir, "-dc", "-gencode=arch=compute_90,code=[lto_90,sm_90,compute_90]", "k.cu", "-o", "rdc.o")
	in.agree(t, "rdc.o", "object").expectKernelNames(t)
	pair.Driver(t, in.dir, "-arch=sm_90", "rdc.o", "-o", "linked", "-L"+filepath.Join(pair.TargetDir(t), "lib"))
	in.agree(t, "linked", "program").expectRuns(t, map[string]string{"8.9": "no", "9.0": "native", "12.0": "jit"})
}

func (in inspector) expectRefusalOfHalf(t *testing.T, file string) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(in.dir, file))
	if err != nil {
		t.Fatal(err)
	}
	half := filepath.Join(t.TempDir(), "half")
	if err := os.WriteFile(half, data[:len(data)/2], 0o644); err != nil {
		t.Fatal(err)
	}
	out, err := exec.Command(in.program, half).Output()
	var exit *exec.ExitError
	if !errors.As(err, &exit) || exit.ExitCode() != 1 || len(out) > 0 || !bytes.Contains(exit.Stderr, []byte("truncated or damaged")) {
		t.Errorf("half of %s: got %v and %q", file, err, out)
	}
}
