package action

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// ErrReported means that the user has already been told what failed.
var ErrReported = errors.New("a tool failed")

// WorkingDirectory is the $PWD of every tool. Compilers record it in debug information. This spelling is the
// same in every sandbox, and a debugger started in the workspace resolves it.
const WorkingDirectory = "/proc/self/cwd"

// Command is one run of a tool. No shell is involved.
type Command struct {
	Tool string
	Args []string
	Env  []string
	// InScratch runs the tool in the scratch directory and not in the execution root.
	InScratch bool
	Stdin     io.Reader
	// Stdout, if set, takes standard output, which otherwise counts among the tool's messages.
	Stdout io.Writer
	// ResponseFile says that the tool reads @FILE as gcc does.
	ResponseFile bool
	// Splits says that the tool takes -split-compile, and should get the action's threads. Cubin is then the cubin that it writes, if any.
	Splits bool
	Cubin  string
	// StopAt, if set, ends the tool as a failure once a line of its messages has this text.
	StopAt string
	// Advise may explain a failure, given the tool's messages. It returns "" if it has nothing to add.
	Advise func(messages string) string
}

// Linux limits one argument or environment string to 128 KiB, and gcc passes all its flags on in one.
const longCommandLine = 100_000

// Run runs the command and prints its messages.
func (a *Action) Run(command Command) error {
	messages, err := a.Capture(command)
	fmt.Fprint(a.Stderr, messages)
	if errors.Is(err, ErrReported) && command.Advise != nil {
		if advice := command.Advise(messages); advice != "" {
			return errors.New(advice)
		}
	}
	return err
}

// Capture runs the command and returns its messages, with paths made relative to the workspace.
// If the tool fails and says why, the error is ErrReported, and printing the messages is up to the caller.
func (a *Action) Capture(command Command) (string, error) {
	split := a.splitFlags(command)
	command.Args = slices.Concat(command.Args, split)
	cmd, err := a.prepare(command)
	if err != nil {
		return "", err
	}
	cmd.Stdin, cmd.Stdout = command.Stdin, command.Stdout
	start := time.Now()
	output, err := messagesOf(cmd, command.StopAt)
	a.printTime(start)
	messages := strings.NewReplacer(a.root+"/", "", WorkingDirectory+"/", "").Replace(string(output))

	var exit *exec.ExitError
	switch {
	case err == nil && split != nil && command.Cubin != "":
		return messages, forgetThreads(command.Cubin)
	case err == nil:
		return messages, nil
	case a.ctx.Err() != nil:
		return messages, errors.New("interrupted")
	case errors.As(err, &exit) && (exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL || childKilled.MatchString(messages)):
		return messages, fmt.Errorf("%s was %w", filepath.Base(command.Tool), ErrKilled)
	case errors.Is(err, ErrReported), errors.As(err, &exit) && exit.Exited() && messages != "":
		return messages, ErrReported
	case errors.Is(err, fs.ErrNotExist):
		return messages, fmt.Errorf("cannot start %s. If it is installed under /tmp, which Bazel's sandbox hides, "+
			"add --sandbox_add_mount_pair=DIR. On a remote worker, it and its interpreter must be declared inputs or in the image", command.Tool)
	default:
		return messages, fmt.Errorf("%s: %w", filepath.Base(command.Tool), err)
	}
}

// messagesOf reads to the end, or to stopAt, before it waits. Go's runtime sleeps through a read, but polls during a wait,
// which costs milliseconds of CPU time.
func messagesOf(cmd *exec.Cmd, stopAt string) ([]byte, error) {
	pipe, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if cmd.Stdout == nil {
		cmd.Stdout = cmd.Stderr
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	var messages []byte
	for reader := bufio.NewReader(pipe); ; {
		line, err := reader.ReadBytes('\n')
		messages = append(messages, line...)
		switch {
		case errors.Is(err, io.EOF):
			return messages, cmd.Wait()
		case err != nil:
			return messages, cmp.Or(cmd.Wait(), err)
		case stopAt != "" && bytes.Contains(line, []byte(stopAt)):
			// Closing the pipe frees any child of the tool's that would block on it.
			_, _, _ = cmd.Process.Kill(), pipe.Close(), cmd.Wait()
			return messages, ErrReported
		}
	}
}

// printTime writes a shell comment, so that the commands can still be pasted.
func (a *Action) printTime(start time.Time) {
	if a.Verbose {
		fmt.Fprintln(a.Stderr, "# took", time.Since(start).Round(10*time.Microsecond))
	}
}

func (a *Action) prepare(command Command) (*exec.Cmd, error) {
	tool, args := command.Tool, command.Args
	if a.Verbose {
		fmt.Fprintln(a.Stderr, strings.Join(quoteAll(append([]string{tool}, args...)), " "))
	}
	if command.ResponseFile && len(strings.Join(args, " ")) > longCommandLine {
		path := a.Scratch("response")
		if err := WriteResponseFile(path, args); err != nil {
			return nil, err
		}
		args = []string{"@" + path}
	}
	if command.InScratch {
		tool = a.Abs(tool)
	}
	cmd := exec.CommandContext(a.ctx, tool, args...)
	if command.InScratch {
		cmd.Dir = a.scratch
	}
	cmd.Env = append(append(os.Environ(), "PWD="+WorkingDirectory), command.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd, nil
}

// WriteResponseFile writes args as gcc and clang read them from @FILE.
func WriteResponseFile(path string, args []string) error {
	var text strings.Builder
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	for _, arg := range args {
		text.WriteString(`"` + escape.Replace(arg) + "\"\n")
	}
	return os.WriteFile(path, []byte(text.String()), 0o666)
}

func quoteAll(words []string) []string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsAny(word, " \t\n\"'\\$`&|;<>()[]{}*?#~!") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return quoted
}
