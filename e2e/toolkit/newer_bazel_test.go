package toolkit

import (
	"testing"

	"github.com/rules-fatbin/rules_fatbin/e2e/internal/harness"
)

// Bazel 10 does this by default.
const resetFlagsForTools = "--experimental_exclude_starlark_flags_from_exec_config"

// The defaults of Bazel 9 and 10 that Bazel 8 can have too, and changes that are announced for later.
var newerDefaults = []string{
	resetFlagsForTools,
	"--incompatible_auto_exec_groups",
	"--incompatible_bazel_test_exec_run_under",
	"--incompatible_compact_repo_mapping_manifest",
	"--incompatible_config_setting_private_default_visibility",
	"--incompatible_disable_autoloads_in_main_repo",
	"--incompatible_disable_starlark_host_transitions",
	"--incompatible_disable_target_default_provider_fields",
	"--incompatible_filegroup_runfiles_for_data",
	"--incompatible_no_implicit_file_export",
	"--incompatible_repo_env_ignores_action_env",
}

func TestAnalysisWithTheDefaultsOfNewerBazels(t *testing.T) {
	harness.Shared(t).Bazel(harness.NVCC13, newerDefaults...).Run(t, "test", "@rules_fatbin//cuda/private/tests/rules:all")
}
