// The Go module evanphx/json-patch, as Debian packages it.
package bindings

import (
	"encoding/json"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"plumbline"
)

func apply(raw json.RawMessage) (any, error) {
	var params struct{ Document, Patch json.RawMessage }
	if err := json.Unmarshal(raw, &params); err != nil {
		return nil, err
	}
	patch, err := jsonpatch.DecodePatch(params.Patch)
	if err != nil {
		return nil, plumbline.Reject(err)
	}
	options := jsonpatch.NewApplyOptions()
	options.SupportNegativeIndices = false
	patched, err := patch.ApplyWithOptions(params.Document, options)
	return json.RawMessage(patched), plumbline.Reject(err)
}

func TestConformance(t *testing.T) {
	plumbline.Run(t, "json-patch", plumbline.Binding{
		Name:       "go-evanphx-json-patch",
		Version:    "5.2.0",
		Call:       "DecodePatch(patch), then ApplyWithOptions(document) with no negative indices",
		Operations: map[string]func(json.RawMessage) (any, error){"apply": apply},
	})
}
