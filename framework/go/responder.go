package plumbline

import (
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sort"
	"strings"
	"unicode/utf8"
)

type members = map[string]any

// request is a line of the adapter protocol.
type request struct {
	ID        int
	Op        string
	Profile   string
	Corpus    string
	Operation string
	Params    json.RawMessage
	Fresh     bool
	Kind      string
	Job
}

// responder answers requests by calling a binding's functions.
type responder struct {
	binding  Binding
	greeting request
	// stack is that of the last panic.
	stack string
}

func (r *responder) answer(line []byte) ([]byte, error) {
	var asked request
	if err := json.Unmarshal(line, &asked); err != nil {
		return nil, err
	}
	if asked.Op == "hello" {
		r.greeting = asked
		return json.Marshal(r.binding.hello())
	}
	running.Store(CallContext{r.greeting.Profile, r.greeting.Corpus, string(asked.Params), asked.Input, asked.Fresh})
	reply := r.attempt(asked)
	reply["id"] = asked.ID
	return json.Marshal(reply)
}

func (r *responder) attempt(asked request) (reply members) {
	defer func() {
		if reply == nil {
			reply = members{"crashed": fmt.Sprint("panic: ", recover())}
			r.stack = framesOfLibrary(string(debug.Stack()))
		}
	}()
	answer, err := r.binding.call(asked)
	var refusal rejection
	var reason skipped
	switch {
	case err == nil:
		return answer
	case errors.As(err, &reason):
		return members{"skipped": string(reason)}
	case !errors.As(err, &refusal):
		return members{"crashed": err.Error()}
	case refusal.code != "":
		return members{"rejected": err.Error(), "code": refusal.code}
	}
	return members{"rejected": err.Error()}
}

// framesOfLibrary keeps the part of a stack that lies between a panic and this package.
func framesOfLibrary(stack string) string {
	if at := strings.Index(stack, "\npanic("); at >= 0 {
		stack = stack[at+1:]
	}
	frames, _, _ := strings.Cut(stack, "plumbline.Binding.call(")
	return frames
}

func (binding Binding) call(asked request) (members, error) {
	switch asked.Op {
	case "canonicalize":
		output, err := binding.Codec(asked.Input)
		// A nil slice would be written as null.
		return members{"output": append([]byte{}, output...)}, err
	case "identify":
		id, err := binding.Identifier(asked.Kind, asked.Input)
		if err == nil && !utf8.ValidString(id) {
			err = errors.New("the id is not UTF-8")
		}
		return members{"value": id}, err
	case "run":
		outcome, err := binding.Runner(asked.Job)
		answer := members{"exit": outcome.Exit, "stdout": outcome.Stdout, "stderr": outcome.Stderr, "symbols": outcome.Symbols}
		if outcome.Signal != 0 {
			answer["exit"] = nil
			answer["signal"] = outcome.Signal
		}
		return answer, err
	}
	result, err := binding.Operations[asked.Operation](asked.Params)
	if err != nil {
		return nil, err
	}
	text, err := marshalExactly(result)
	return members{"result": text}, err
}

func (binding Binding) hello() members {
	seams := []string{}
	for _, seam := range []struct {
		name     string
		isServed bool
	}{
		{"codec", binding.Codec != nil},
		{"identifier", binding.Identifier != nil},
		{"runner", binding.Runner != nil},
		{"call", len(binding.Operations) > 0},
	} {
		if seam.isServed {
			seams = append(seams, seam.name)
		}
	}
	var operations []string
	for name := range binding.Operations {
		operations = append(operations, name)
	}
	sort.Strings(operations)
	return withoutEmpty(members{
		"protocol":     1,
		"name":         or(binding.Name, "mine"),
		"version":      or(binding.Version, "unknown"),
		"runtime":      or(binding.Runtime, runtime.Version()),
		"call":         binding.Call,
		"seams":        seams,
		"operations":   operations,
		"kinds":        binding.Kinds,
		"capabilities": binding.Capabilities,
		"lacks":        binding.Lacks,
	})
}

func or(text string, otherwise string) string {
	if text == "" {
		return otherwise
	}
	return text
}

func withoutEmpty(message members) members {
	for name, value := range message {
		if value == "" {
			delete(message, name)
		}
	}
	return message
}
