// Package frontier implements the canonical codec and the content-addressed
// ids of Change Frontier V0 (frontier/0).
//
// The protocol is the work of Russell Lewis and the corvint project,
// github.com/beamfall/corvint, who publish it under Apache-2.0.
package frontier

import (
	"bytes"
	"fmt"
	"slices"
)

// Capabilities is empty: each capability in the suite describes a runner, and
// this package has none.
var Capabilities = []string{}

// Invalid is the error for input that the protocol refuses.
type Invalid struct {
	Code    string // the protocol's name for the fault, or "" if it has none
	Message string
}

// Error returns the message, after the code if there is one.
func (invalid *Invalid) Error() string {
	if invalid.Code == "" {
		return invalid.Message
	}
	return invalid.Code + ": " + invalid.Message
}

// Canonicalize returns the one spelling that CF-V0-019 allows for a JSON text,
// with no newline at the end. It refuses bad input with an *Invalid.
func Canonicalize(input []byte) ([]byte, error) {
	root, err := parse(input)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	root.writeTo(&out)
	return out.Bytes(), nil
}

// A value is a piece of JSON that the codec admits, so never a number.
type value interface {
	writeTo(out *bytes.Buffer)
}

type (
	keyword string // null, true or false
	text    string // valid UTF-8, with its escapes resolved
	array   []value
	object  map[text]value
)

func (word keyword) writeTo(out *bytes.Buffer) {
	out.WriteString(string(word))
}

func (content text) writeTo(out *bytes.Buffer) {
	out.WriteByte('"')
	for _, char := range content {
		switch {
		case char == '"' || char == '\\':
			out.WriteByte('\\')
			out.WriteRune(char)
		case char < ' ':
			// JSON's short forms, such as \n, are not canonical.
			fmt.Fprintf(out, `\u%04x`, char)
		default:
			out.WriteRune(char)
		}
	}
	out.WriteByte('"')
}

func (elements array) writeTo(out *bytes.Buffer) {
	out.WriteByte('[')
	for index, element := range elements {
		if index > 0 {
			out.WriteByte(',')
		}
		element.writeTo(out)
	}
	out.WriteByte(']')
}

func (members object) writeTo(out *bytes.Buffer) {
	out.WriteByte('{')
	for index, key := range members.sortedKeys() {
		if index > 0 {
			out.WriteByte(',')
		}
		key.writeTo(out)
		out.WriteByte(':')
		members[key].writeTo(out)
	}
	out.WriteByte('}')
}

func (members object) sortedKeys() []text {
	keys := make([]text, 0, len(members))
	for key := range members {
		keys = append(keys, key)
	}
	// Go compares strings byte by byte, which is the UTF-8 order required.
	slices.Sort(keys)
	return keys
}
