package plumbline

import (
	"bufio"
	"fmt"
	"io"
	"os"
)

// Serve speaks the adapter protocol on stdin and stdout, and returns when the input ends.
func Serve(binding Binding) {
	replies := os.Stdout
	// The library may print.
	os.Stdout = os.Stderr
	if err := serve(&responder{binding: binding}, bufio.NewReader(os.Stdin), replies); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(2)
	}
}

func serve(responder *responder, requests *bufio.Reader, replies io.Writer) error {
	for {
		line, err := requests.ReadBytes('\n')
		if len(line) == 0 && err == io.EOF {
			return nil
		}
		reply, err := responder.answer(line)
		if err != nil {
			return err
		}
		if _, err := replies.Write(append(reply, '\n')); err != nil {
			return err
		}
	}
}
