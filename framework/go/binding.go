// Package plumbline runs a Plumbline conformance suite inside go test. A binding is one file of plain functions.
package plumbline

import (
	"encoding/json"
	"sync/atomic"
)

// Binding holds a binding's functions and options. Paths start at the nearest folder above the test that has go.mod.
//
// A function refuses its input with Reject, and skips its case with Skip. Any other error, or a panic, is a crash.
type Binding struct {
	Codec      func(input []byte) ([]byte, error)
	Identifier func(kind string, input []byte) (string, error)
	Runner     func(job Job) (Outcome, error)
	// Operations has a function of the call's params for each operation.
	Operations map[string]func(json.RawMessage) (any, error)

	Corpus string
	// Cases is a file or a folder of the project's own cases.
	Cases string
	// Baseline is baselines/SUITE/NAME.json by default.
	Baseline string
	Profile  string
	// Name is that of the module by default.
	Name         string
	Version      string
	Runtime      string
	Call         string
	Capabilities []string
	// Lacks gives the reason for each capability that the library lacks.
	Lacks map[string]string
	// Kinds are those that Identifier computes. By default, all.
	Kinds   []string
	Options map[string]string
}

// Job is what a runner is to run.
type Job struct {
	Case     string
	Declared json.RawMessage
	Dir      string
	Args     []string
	Input    []byte
}

// Outcome says how a runner's program ended.
type Outcome struct {
	Exit int
	// Signal is the one that killed it, if any did.
	Signal  int
	Stdout  []byte
	Stderr  []byte
	Symbols map[string]string
}

// CallContext describes the run, and the call as it was sent.
type CallContext struct {
	Profile string
	Corpus  string
	Params  string
	Input   []byte
	Fresh   bool
}

var running atomic.Value

// Context gives that of the call which is running.
func Context() CallContext {
	context, _ := running.Load().(CallContext)
	return context
}

type rejection struct {
	error
	code string
}

func (refusal rejection) Unwrap() error { return refusal.error }

// Reject says that the library refused the input with this error. It gives nil for nil.
func Reject(err error) error {
	return RejectWith("", err)
}

// RejectWith is the same, with the spec's code for the rejection.
func RejectWith(code string, err error) error {
	if err == nil {
		return nil
	}
	return rejection{err, code}
}

type skipped string

func (reason skipped) Error() string { return string(reason) }

// Skip gives the error that skips the case.
func Skip(reason string) error {
	return skipped(reason)
}
