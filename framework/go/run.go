package plumbline

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Run makes a subtest of each case of a bundled suite or of a suite's folder, and one of the gate.
//
// In a test binary whose one argument is "adapter", it serves the binding instead.
func Run(t *testing.T, suite string, binding Binding) {
	t.Helper()
	if flag.NArg() == 1 && flag.Arg(0) == "adapter" {
		Serve(binding)
		os.Exit(0)
	}
	here, err := os.Getwd()
	must(t, err)
	must(t, keepFromCache(here))
	command, err := start(binding)
	must(t, err)
	defer command.stop()
	plan, err := command.ask(withoutEmpty(members{
		"op":       "open",
		"protocol": 1,
		"command":  "go test",
		"file":     filepath.Join(here, "test"),
		"suite":    suite,
		"name":     binding.Name,
		"corpus":   binding.Corpus,
		"cases":    binding.Cases,
		"baseline": binding.Baseline,
		"profile":  binding.Profile,
		"options":  binding.Options,
	}))
	must(t, err)
	for index, planned := range plan.Cases {
		t.Run(planned.ID, func(t *testing.T) {
			verdict, err := command.runCase(index, planned)
			must(t, err)
			if verdict.Status == "fail" {
				verdict.Message += "\n" + command.stack
			}
			show(t, verdict)
		})
	}
	t.Run("gate", func(t *testing.T) {
		verdict, err := command.ask(members{"op": "gate"})
		must(t, err)
		show(t, verdict)
	})
	verdict, err := command.ask(members{"op": "close"})
	must(t, err)
	show(t, verdict)
}

func must(t *testing.T, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}

func show(t *testing.T, verdict message) {
	if verdict.Summary != "" {
		t.Log("\n" + verdict.Summary)
		// go test hides the log of a test that passes, and with it the news that a file was written.
		if os.Getenv("PLUMBLINE_BLESS") != "" && !testing.Verbose() && verdict.Status == "pass" {
			fmt.Println(verdict.Summary)
		}
	}
	switch verdict.Status {
	case "pass":
	case "skip":
		t.Skip(verdict.Message)
	case "known":
		t.Log("known failure: " + verdict.Message)
	default:
		t.Error("\n" + strings.TrimRight(verdict.Message, "\n"))
	}
}

// keepFromCache stops go test from reusing a result, since it cannot see what the command reads, nor any file outside
// the module. It does note each folder that a test enters, and the one that holds its own work changes on every run.
func keepFromCache(here string) error {
	changing := os.TempDir()
	if program, err := os.Executable(); err == nil {
		if at := strings.LastIndex(program, string(filepath.Separator)+"go-build"); at > 0 {
			changing = program[:at]
		}
	}
	if err := os.Chdir(changing); err != nil {
		return err
	}
	return os.Chdir(here)
}
