package importing

import (
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// Less common things that CMake allows. The one test passes only if each of them came through.
const shapes = `
-- CMakeLists.txt --
cmake_minimum_required(VERSION 3.20)
project(shapes NONE)
enable_language(CXX)
add_compile_definitions(EVERYWHERE)

add_library(even STATIC even.cc)
add_library(odd STATIC odd.cc)
target_link_libraries(even PRIVATE odd)
target_link_libraries(odd PRIVATE even)
target_compile_definitions(even INTERFACE USES_EVEN "GREETING=\"a b\"")
target_compile_definitions(odd PUBLIC USES_ODD)

add_library(registered STATIC registered.cc)
add_library(objects OBJECT objects.cc per_file.cc)
target_compile_definitions(objects PUBLIC IN_OBJECTS)
set_source_files_properties(per_file.cc PROPERTIES COMPILE_DEFINITIONS PER_FILE=2)
target_precompile_headers(objects PRIVATE <vector> forced.h)

add_executable(writer writer.cc)
add_custom_command(OUTPUT table.cc COMMAND writer > table.cc DEPENDS writer)
add_library(table STATIC table.cc)
add_library(shapes::table ALIAS table)

add_library(base SHARED base.cc)
add_library(middle SHARED middle.cc)
target_link_libraries(middle PRIVATE base PUBLIC shapes::table)
add_library(plugin MODULE base.cc)

add_subdirectory(vendored EXCLUDE_FROM_ALL)
add_executable(all_test all_test.cc $<TARGET_OBJECTS:objects>)
target_link_libraries(all_test PRIVATE even middle used -Wl,--whole-archive registered -Wl,--no-whole-archive)
enable_testing()
add_test(NAME all_test COMMAND all_test "two words" $5)
set_tests_properties(all_test PROPERTIES ENVIRONMENT "MODE=x y" LABELS quick)
add_test(NAME script COMMAND sh -c true)
-- vendored/CMakeLists.txt --
add_library(used STATIC used.cc)
add_library(unused STATIC unused.cc)
-- vendored/used.cc --
int Used() { return 1; }
-- vendored/unused.cc --
#error It is not part of the build.
-- even.cc --
#ifdef USES_EVEN
#error That is for dependents.
#endif
bool Odd(int);
bool Even(int n) { return n == 0 || Odd(n - 1); }
-- odd.cc --
bool Even(int);
bool Odd(int n) { return n != 0 && Even(n - 1); }
-- registered.cc --
extern int registrations;
static int registered = ++registrations;
-- forced.h --
#pragma once
constexpr int kForced = 3;
-- objects.cc --
int Forced() { return std::vector<int>(kForced).size(); }
-- per_file.cc --
int PerFile() { return PER_FILE; }
-- writer.cc --
#include <cstdio>
int main() { std::puts("int Table() { return 7; }"); }
-- base.cc --
int Base() { return 4; }
-- middle.cc --
int Base();
int Middle() { return Base() + 1; }
-- all_test.cc --
#include <cstdlib>
#include <string>
#if !defined(USES_EVEN) || !defined(EVERYWHERE) || defined(USES_ODD) || defined(IN_OBJECTS)
#error The macros are not CMake's.
#endif
bool Even(int);
int Forced(), PerFile(), Table(), Middle(), Used(), registrations;
int main(int argc, char** argv) {
  bool arguments = argc == 3 && std::string(argv[1]) + argv[2] + std::getenv("MODE") + GREETING == "two words$5x ya b";
  return !(arguments && Even(4) && registrations == 1 && Forced() == 3 && PerFile() == 2 && Table() == 7 && Middle() == 5 && Used());
}
`

func TestCMakeShapes(t *testing.T) {
	p := newCMakeProject(t, "shapes")
	p.WriteFiles(t, "shapes", shapes)
	harness.Exec(t, p.Path("shapes"), p.cmake, "-S", ".", "-B", p.build)
	harness.ExpectText(t, p.importInto(t, p.Dir, "-copy_generated"), "Not chosen: unused", "they have no rule: script")
	harness.ExpectText(t, p.bazel.Run(t, "test", "//shapes/...").Output, "1 test passes")
}
