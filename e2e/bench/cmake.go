package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A cmakeBuild is one build directory. After a failure its steps do nothing.
type cmakeBuild struct {
	dir     string
	env     []string
	failure error
}

func (c *cmakeBuild) run(words ...string) {
	if c.failure == nil {
		cmd := command(c.dir, words...)
		cmd.Env = append(cmd.Environ(), c.env...)
		_, c.failure = timed(cmd)
	}
}

func (c *cmakeBuild) setArchs(versions []string, flags ...string) {
	c.run(append([]string{"cmake", "-S.", "-Bbuild", "-GNinja", "-DCMAKE_CUDA_ARCHITECTURES=" + strings.Join(versions, "-real;") + "-real"}, flags...)...)
}

// ninja applies an edit, builds, and returns the seconds of each step that ran, by its output.
func (c *cmakeBuild) ninja(edit map[string]string, args ...string) map[string]float64 {
	if c.failure == nil {
		c.failure = writeFiles(c.dir, edit)
	}
	log := filepath.Join(c.dir, "build/.ninja_log")
	before, _ := os.ReadFile(log) // There is none before the first build.
	c.run(append([]string{"ninja", "-Cbuild"}, args...)...)
	after, _ := os.ReadFile(log)
	steps, seen := map[string]float64{}, map[string]bool{}
	for line := range strings.Lines(string(after)) {
		// Start and end in milliseconds, the output's time, the output, and the command's hash. Ninja may reorder the log.
		fields := strings.Split(line, "\t")
		if len(fields) != 5 || strings.Contains(string(before), line) || seen[fields[0]+fields[4]] {
			continue
		}
		seen[fields[0]+fields[4]] = true // A step with several outputs has a line for each.
		start, _ := strconv.ParseFloat(fields[0], 64)
		end, _ := strconv.ParseFloat(fields[1], 64)
		steps[fields[3]] = (end - start) / 1000
	}
	return steps
}

func sumOf(steps map[string]float64, part string) (sum, longest float64) {
	for output, seconds := range steps {
		if strings.Contains(output, part) {
			sum, longest = sum+seconds, max(longest, seconds)
		}
	}
	return sum, longest
}

// newCMakeBuild also returns the flags that configure it.
func (b *bench) newCMakeBuild(dir, compiler, lists string) (*cmakeBuild, []string) {
	c := &cmakeBuild{dir: dir, failure: writeFiles(dir, map[string]string{"CMakeLists.txt": lists})}
	c.env = []string{"PATH=" + filepath.Join(b.toolkit, "bin") + ":" + os.Getenv("PATH")}
	path, options := filepath.Join(b.toolkit, "bin/nvcc"), nvccFlags
	if compiler == "clang" {
		path, options = b.clang, b.clangFlags()
	}
	return c, []string{"-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CUDA_STANDARD=17", "-DCMAKE_CUDA_COMPILER=" + path, "-DCMAKE_CUDA_FLAGS=" + strings.Join(options, " ")}
}

func (b *bench) withCMake(compiler string, sccache bool) (column, error) {
	result := column{name: "CMake, Ninja", seconds: map[string]float64{}}
	dir, err := b.sources(fmt.Sprint("cmake-", compiler, sccache))
	if err != nil {
		return result, err
	}
	c, flags := b.newCMakeBuild(dir, compiler, cmakeFile(compiler))
	if sccache {
		result.name = "with sccache"
		flags = append(flags, "-DCMAKE_CUDA_COMPILER_LAUNCHER=sccache")
		// A server and a cache of its own, whatever the user has configured.
		c.env = append(c.env, "SCCACHE_DIR="+filepath.Join(dir, "cache"), "SCCACHE_SERVER_UDS="+filepath.Join(dir, "socket"),
			"SCCACHE_CONF="+filepath.Join(dir, "none.toml"))
		defer (&cmakeBuild{dir: dir, env: c.env}).run("sccache", "--stop-server")
	}
	jobs := fmt.Sprintf("-j%d", b.jobs)

	c.setArchs(archs, flags...)
	clean := c.ninja(nil, jobs)
	result.seconds[cleanSum], result.seconds[cleanChain] = sumOf(clean, "")
	result.seconds[smallSum], _ = sumOf(clean, "small")
	result.seconds[unusedHeader], _ = sumOf(c.ninja(headerEdit, jobs), "")
	result.seconds[hostCode], _ = sumOf(c.ninja(hostEdit, jobs), "")

	// With its kernels renamed, no cache has seen this source for the sixth arch.
	c.setArchs(archs[:len(archs)-1])
	c.ninja(map[string]string{"heavy.cu": strings.ReplaceAll(heavySource, "Tile", "Tile2")}, "heavy")
	c.setArchs(archs)
	result.seconds[sixthArch], _ = sumOf(c.ninja(nil, "heavy"), "")
	return result, c.failure
}
