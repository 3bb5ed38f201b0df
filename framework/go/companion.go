package plumbline

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
)

// companion is the plumbline command, started beside the test. See docs/companion.md.
type companion struct {
	responder
	process *exec.Cmd
	input   io.WriteCloser
	output  *bufio.Reader
}

// message is a plan, a verdict or an error.
type message struct {
	Op      string
	Cases   []plannedCase
	Status  string
	Message string
	Summary string
}

type plannedCase struct {
	ID      string
	Request string
}

func start(binding Binding) (*companion, error) {
	process := exec.Command(or(os.Getenv("PLUMBLINE_BIN"), "plumbline"), "companion")
	process.Stderr = os.Stderr
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the `plumbline` command (%w); put it on PATH, or name it in PLUMBLINE_BIN", err)
	}
	return &companion{responder{binding: binding}, process, input, bufio.NewReader(output)}, nil
}

func (c *companion) stop() {
	c.input.Close()
	// It has already said all that it has to.
	_ = c.process.Wait()
}

func (c *companion) ask(asked members) (message, error) {
	line, err := json.Marshal(asked)
	if err != nil {
		return message{}, err
	}
	return c.converse(line)
}

func (c *companion) runCase(index int, planned plannedCase) (message, error) {
	c.stack = ""
	if planned.Request == "" {
		return c.ask(members{"op": "case", "case": index})
	}
	reply, err := c.answer([]byte(planned.Request))
	if err != nil {
		return message{}, err
	}
	return c.converse(fmt.Appendf(nil, "{\"op\":\"case\",\"case\":%d,\"answered\":true}\n%s", index, reply))
}

// converse answers the command's requests until it has something to say.
func (c *companion) converse(text []byte) (message, error) {
	var said message
	for {
		// If the command has ended, the read says so.
		_, _ = c.input.Write(append(text, '\n'))
		line, err := c.output.ReadBytes('\n')
		if err != nil {
			return said, errors.New("the `plumbline` command has ended, or is too old for this package")
		}
		if bytes.HasPrefix(line, []byte(`{"id":`)) || bytes.HasPrefix(line, []byte(`{"op":"hello"`)) {
			if text, err = c.answer(line); err != nil {
				return said, err
			}
			continue
		}
		if err = json.Unmarshal(line, &said); err == nil && said.Op == "error" {
			err = errors.New(said.Message)
		}
		return said, err
	}
}
