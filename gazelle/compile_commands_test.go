package gazelle_test

import (
	"encoding/json"
	"strings"
	"testing"
)

const useDatabase = "# gazelle:cuda_compile_commands compile_commands.json"

// database has each command run in /srv/proj/build. A command ends with its source.
func database(commands ...string) string {
	var entries []map[string]string
	for _, command := range commands {
		entries = append(entries, map[string]string{"directory": "/srv/proj/build", "command": command, "file": command[strings.LastIndex(command, " ")+1:]})
	}
	text, _ := json.MarshalIndent(entries, "", " ") // strings always can be
	return string(text)
}

func TestCompileCommands(t *testing.T) {
	const nvcc = "/opt/cuda/bin/nvcc -forward-unknown-to-host-compiler -I/srv/proj/include -isystem /opt/cuda/include -O3 -g " +
		`"--generate-code=arch=compute_80,code=[sm_80]" -Xcompiler=-fPIC,-Wall -MD -MT x.o -MF x.d -x cu `
	runScenarios(t, map[string]scenario{
		"only what is built, with its flags": {files: files{
			"BUILD": useDatabase, "include/api.h": "int run();", "src/vulkan/run.cpp": "#include <vulkan/vulkan.h>\nint run() { return 1; }",
			"src/cuda/run.cpp": "#include <api.h>\n#ifdef HIP\n#include <hip.h>\n#endif\nint run() { return 0; }", "src/cuda/more/k.cu": "", "src/cuda/unused.cu": "",
			"app/main.c": "#include <api.h>\nint main() { run(); }",
			"compile_commands.json": database(
				nvcc+`-DNAME=\"a\" --use_fast_math -Xptxas -O1 -rdc=true -o a.o -c /srv/proj/src/cuda/run.cpp`,
				nvcc+`-DNAME=\"a\" --use_fast_math -Xptxas -O1 -rdc=true -o b.o -c ../src/cuda/more/k.cu`,
				"ccache /usr/bin/cc -I ../include -DA -DB -UA -std=c11 -O2 -fPIC -pthread -o m.o -c ../app/main.c"),
		}, want: []string{
			"//src/cuda kind cuda_library", "//src/cuda srcs run.cpp //src/cuda/more:more_srcs", "//src/cuda/more:more_srcs srcs k.cu", "//src/vulkan",
			"//src/cuda copts -Iinclude --use_fast_math -Xptxas -O1", "//src/cuda host_copts -Wall", `//src/cuda local_defines NAME=\"a\"`, "//src/cuda rdc True",
			"//app:main copts -Iinclude -UA -std=c11 -pthread", "//app:main local_defines B", "//app:main linkopts -pthread", "//app:main deps //include //src/cuda",
		}},
		"each source has its own search path": {files: files{
			"BUILD": useDatabase, "a/config.h": "", "b/config.h": "", "src/all.h": "#include <config.h>", "src/x.cpp": `#include "all.h"`, "src/y.cpp": "",
			"forced/first.h": "", "compile_commands.json": database("c++ -I../b -I../a -c ../src/x.cpp", "c++ -include /srv/proj/forced/first.h -c ../src/y.cpp"),
		}, want: []string{"//src srcs x.cpp", "//src copts -Ib -Ia", "//src:src_headers deps //b", "//src:src_cc srcs y.cpp", "//src:src_cc deps //forced", "//a", "//b includes"}},
		"sources with different flags that call each other": {files: files{
			"BUILD": useDatabase, "d/a.c": "void b();\nvoid a() { b(); }", "d/b.cpp": "void a();\nvoid b() { a(); }",
			"compile_commands.json": database("cc -std=c11 -c ../d/a.c", "c++ -std=c++17 -c ../d/b.cpp"),
		}, want: []string{"//d srcs a.c", "//d copts -std=c11", "//d alwayslink True", "//d deps :d_cc", "//d:d_cc copts -std=c++17", "//d:d_cc deps"}},
		"helpers of one name go to their own programs": {files: files{
			"BUILD": useDatabase, "d/a.cpp": "int f();\nint main() { f(); }", "d/b.cpp": "int f();\nint main() { f(); }", "d/fa.cpp": "int f() { return 1; }", "d/fb.cpp": "int f() { return 2; }",
			"compile_commands.json": database("c++ -o CMakeFiles/a.dir/a.o -c ../d/a.cpp", "c++ -o CMakeFiles/a.dir/f.o -c ../d/fa.cpp",
				"c++ -o CMakeFiles/b.dir/b.o -c ../d/b.cpp", "c++ -o CMakeFiles/b.dir/f.o -c ../d/fb.cpp"),
		}, want: []string{"//d:a deps :fa", "//d:b deps :fb"}, messages: []string{"d/fa.cpp defines a function"}},
		"arguments and response files, beneath the root": {files: files{
			"vendor/p/BUILD": "# gazelle:cuda_compile_commands out/compile_commands.json", "vendor/p/k.cu": "#include <k.h>", "vendor/p/inc/k.h": "", "own/own.cu": "",
			"vendor/p/out/CMakeCache.txt": "", "vendor/p/out/probe.cu": program, "vendor/p/out/inc.rsp": "-I\"/ci/p/inc\"\r\n@more.rsp", "vendor/p/out/more.rsp": "-DDEEP",
			"vendor/p/out/compile_commands.json": "\xef\xbb\xbf" + `[{"directory": "/ci/builds/x", "file": "/ci/p/k.cu",
				"arguments": ["nvcc", "--options-file", "inc.rsp", "-DDATA=\"/ci/p/inc/k.h\"", "-DPRICE=$5", "-dc", "/ci/p/k.cu"]}]`,
		}, want: []string{
			"//vendor/p copts -Ivendor/p/inc", `//vendor/p local_defines DEEP DATA=\"vendor/p/inc/k.h\" PRICE=$$5`, "//vendor/p rdc True", "//vendor/p/out:probe", "//own srcs own.cu",
		}},
		"what cannot be taken over": {files: files{
			"BUILD": useDatabase, "a.cpp": `#include "config.h"`, "b.cpp": "#include \"config.h\"\n#include \"version.h\"", "c.cpp": "",
			"compile_commands.json": database("c++ -Igen -c ../a.cpp", "c++ -Igen -c ../b.cpp", `c++ -DPREFIX=\"/usr/local\" -c ../c.cpp`, "c++ -DAGAIN -c ../c.cpp", "c++ -c table.cpp"),
		}, want: []string{"//:a tags manual", "//:lib local_defines"}, messages: []string{
			"includes config.h (in 2 files), which is found nowhere, and neither is version.h (in 1 file)", "The build that made compile_commands.json generates such headers",
			`PREFIX="/usr/local" is left out`, "c.cpp is compiled more than once", "generates and compiles table.cpp",
		}},
		"a genrule for the generated header": {files: files{
			"BUILD": useDatabase, "gen/BUILD": `genrule(name = "g", outs = ["config.h"], cmd = "...")`, "src/a.cpp": `#include "config.h"`,
			"compile_commands.json": database("c++ -Igen -c ../src/a.cpp"),
		}, want: []string{"//src deps //gen", "//src tags", "//gen includes ."}},
	})
}

func TestMalformedDatabaseIsAnErrorAndNothingIsWritten(t *testing.T) {
	for text, want := range map[string]string{
		"[\n {\"file\": \"a.cu\",}\n]":               "compile_commands.json:2:18: it is not JSON",
		"":                                           "compile_commands.json:1:1: it is not JSON",
		`{"file": "a.cu"}`:                           "compile_commands.json:1:1: it must be a list of commands",
		"[\n\n  {\"file\": 3}]":                      "compile_commands.json:3:3: an entry must be an object",
		`[{"directory": "/x", "file": "a.cu"}]`:      `compile_commands.json:1:2: the entry needs "directory", "file", and either`,
		"\xff\xfe[\x00]\x00":                         "it is UTF-16",
		database(`nvcc "-DA -c ../a.cu`):             "compile_commands.json:2:2: in the command, a quote is not closed",
		database("nvcc @absent.rsp -c ../a.cu"):      "the response file absent.rsp cannot be read",
		database("nvcc -c /elsewhere/other_name.cu"): "names no source that exists beneath //",
	} {
		w := newWorkspace(t, files{"BUILD": useDatabase, "a.cu": "", "d/b.cu": "", "compile_commands.json": text})
		output, ok := w.try()
		if wantText(t, output, want); ok || len(w.buildFiles()) != 1 || w.read("BUILD") != useDatabase {
			t.Errorf("Gazelle succeeded (%t) or wrote a file:\n%s", ok, w.dump())
		}
	}
}
