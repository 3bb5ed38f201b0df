package frontier

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Kinds lists the kinds of id that Identify computes.
var Kinds = []string{"universe", "item", "frontier"}

// A scheme keeps the ids of one kind apart from those of the others.
type scheme struct {
	prefix string // shown before the digest
	domain string // hashed before the preimage
}

var schemeOfKind = map[string]scheme{
	// CF-V0-006
	"universe": {prefix: "frontier-universe:sha256:", domain: "corvint-frontier-universe/0"},
	// CF-V0-007
	"item": {prefix: "frontier-item:sha256:", domain: "corvint-frontier-item/0"},
	// CF-V0-019
	"frontier": {prefix: "frontier:sha256:", domain: "corvint-frontier/0"},
}

// Identify returns the id of a preimage, for one of Kinds.
//
// The input must be canonical already, or the error is an *Invalid. Its fields
// are the caller's concern: for the kind "frontier", pass the document with its
// own id taken out.
func Identify(kind string, input []byte) (string, error) {
	chosen, known := schemeOfKind[kind]
	if !known {
		return "", fmt.Errorf("frontier: no kind of id is called %q", kind)
	}
	if err := requireCanonical(input); err != nil {
		return "", err
	}
	hash := sha256.New()
	hash.Write([]byte(chosen.domain))
	hash.Write([]byte{0})
	hash.Write(input)
	return chosen.prefix + hex.EncodeToString(hash.Sum(nil)), nil
}

// requireCanonical stops two spellings of one value from getting two ids.
func requireCanonical(input []byte) error {
	canonical, err := Canonicalize(input)
	if err != nil {
		return err
	}
	if !bytes.Equal(canonical, input) {
		return &Invalid{Message: "the preimage is not in canonical form"}
	}
	return nil
}
