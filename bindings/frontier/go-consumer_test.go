// A codec and an identifier that were written from the spec, without sight of the suite or its reference.
package bindings

import (
	"errors"
	"testing"

	"frontier"
	"plumbline"
)

func refusal(err error) error {
	var invalid *frontier.Invalid
	if errors.As(err, &invalid) {
		return plumbline.RejectWith(invalid.Code, err)
	}
	return err
}

func TestConformance(t *testing.T) {
	plumbline.Run(t, "frontier", plumbline.Binding{
		Name:         "go-consumer",
		Version:      "0.1.0",
		Kinds:        frontier.Kinds,
		Capabilities: frontier.Capabilities,
		Codec: func(input []byte) ([]byte, error) {
			output, err := frontier.Canonicalize(input)
			return output, refusal(err)
		},
		Identifier: func(kind string, input []byte) (string, error) {
			id, err := frontier.Identify(kind, input)
			return id, refusal(err)
		},
	})
}
