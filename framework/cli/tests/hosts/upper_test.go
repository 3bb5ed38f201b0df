// The fixture for go test. BUG=input=deed has it misbehave on one input.
package upper

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plumbline"
)

func deedFor(given string) string {
	if trigger, deed, _ := strings.Cut(os.Getenv("BUG"), "="); given == trigger {
		return deed
	}
	return ""
}

func upper(input []byte) ([]byte, error) {
	fmt.Println("the library prints")
	if bytes.ContainsRune(input, 'é') {
		return nil, plumbline.Reject(errors.New("not ASCII"))
	}
	switch deed := deedFor(string(input)); deed {
	case "":
	case "throw":
		panic("thrown by the library")
	case "skip":
		return nil, plumbline.Skip("not today")
	case "exit", "quit":
		os.Exit(0)
	default:
		return []byte(deed), nil
	}
	return bytes.ToUpper(input), nil
}

func run(job plumbline.Job) (plumbline.Outcome, error) {
	content, err := os.ReadFile(filepath.Join(job.Dir, "file"))
	return plumbline.Outcome{Exit: len(job.Args), Stdout: append(content, job.Input...)}, err
}

func echo(raw json.RawMessage) (any, error) {
	if deedFor("echo") != "" {
		return map[string]any{"a": []float64{math.NaN()}}, nil
	}
	var params struct{ Value json.RawMessage }
	err := json.Unmarshal(raw, &params)
	return params.Value, err
}

func TestConformance(t *testing.T) {
	count := 0
	plumbline.Run(t, "suite", plumbline.Binding{
		Name:       "mine",
		Baseline:   "known.json",
		Codec:      upper,
		Identifier: func(kind string, input []byte) (string, error) { return fmt.Sprint(kind, ":", len(input)), nil },
		Runner:     run,
		Operations: map[string]func(json.RawMessage) (any, error){
			"echo": echo,
			"count-up": func(json.RawMessage) (any, error) {
				if count++; plumbline.Context().Fresh {
					count = 1
				}
				return count, nil
			},
			"sent": func(json.RawMessage) (any, error) { return plumbline.Context().Params, nil },
		},
	})
}
