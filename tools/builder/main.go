// The builder runs every action of rules_fatbin. Its first argument is the verb; each verb has a file.
// Its command line is private to the rules.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/rules-fatbin/rules_fatbin/tools/internal/action"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/object/complete"
	"github.com/rules-fatbin/rules_fatbin/tools/internal/options"
)

// A verb declares its flags and returns what runs once they are parsed.
type verb func(*flag.FlagSet) func(*job) error

var verbs = map[string]verb{
	"archive":      archiveVerb,
	"assemble":     holding(assembleVerb),
	"bundle":       bundleVerb,
	"choose":       chooseVerb,
	"codegen":      holding(codegenVerb),
	"device-link":  deviceLinkVerb,
	"disassemble":  disassembleVerb,
	"embed":        embedVerb,
	"entries":      entriesVerb,
	"glue":         glueVerb,
	"host":         holding(hostVerb),
	"import":       importVerb,
	"inspect":      inspectVerb,
	"instances":    instancesVerb,
	"layering":     layeringVerb,
	"notice":       noticeVerb,
	"nvrtc-check":  nvrtcCheckVerb,
	"nvrtc-embed":  nvrtcEmbedVerb,
	"package":      packageVerb,
	"parse-header": parseHeaderVerb,
	"plan":         planVerb,
	"precompile":   precompileVerb,
	"preprocess":   preprocessVerb,
	"resources":    resourcesVerb,
	"take-chosen":  holding(takeChosenVerb),
	"trace":        traceVerb,
	"translate":    holding(translateVerb),
	"verify":       verifyVerb,
	"verify-link":  verifyLinkVerb,
}

// job is what every verb is given.
type job struct {
	*action.Action
	label  string
	output string
	// messageFiles has a file for each side that the action works on, or none.
	messageFiles *[]string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stderr)
	stop()
	if err != nil {
		if !errors.Is(err, action.ErrReported) {
			fmt.Fprintln(os.Stderr, err)
		}
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, stderr io.Writer) error {
	if len(args) == 0 || verbs[args[0]] == nil {
		return errors.New("usage: builder VERB --output=FILE [FLAGS]; only the rules of rules_fatbin should run this program")
	}
	var j job
	flags := flag.NewFlagSet(args[0], flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&j.label, "label", "", "the target")
	flags.StringVar(&j.output, "output", "", "the main output")
	j.messageFiles = list(flags, "messages", "where to keep the warnings for one side")
	verbose := flags.Bool("verbose", false, "print each command and its time, and keep the scratch directory")
	doing := flags.String("doing", "working", "the action's progress message")
	threads := flags.Int("threads", 1, "the CPUs that the action declares")
	peak := flags.String("peak", "", "where to record the most memory that the action took")
	perform := verbs[args[0]](flags)

	args, err := expandParams(args[1:])
	if err == nil {
		err = flags.Parse(args)
	}
	if err != nil {
		return fmt.Errorf("builder %s: %w; a prebuilt builder must come from the same release as the rules", flags.Name(), err)
	}
	if j.output == "" {
		return fmt.Errorf("builder %s: --output is missing", flags.Name())
	}
	if j.Action, err = action.Begin(ctx, j.output, stderr); err != nil {
		return err
	}
	if j.Verbose = *verbose; !j.Verbose {
		defer j.Close()
	}
	j.Threads = *threads
	if err = perform(&j); err == nil && *peak != "" {
		err = writePeak(&j, *peak)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", j.label, explainKill(err, *doing))
	}
	if err := j.Commit(complete.Check); err != nil {
		return fmt.Errorf("%s: %w", j.label, err)
	}
	return nil
}

// expandParams reads the file that Bazel writes when a command line is too long.
func expandParams(args []string) ([]string, error) {
	var expanded []string
	for _, arg := range args {
		path, isFile := strings.CutPrefix(arg, "--params=")
		if !isFile {
			expanded = append(expanded, arg)
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		words, err := options.ShellWords(string(text))
		if err != nil {
			return nil, fmt.Errorf("%s %w", path, err)
		}
		expanded = append(expanded, words...)
	}
	return expanded, nil
}
