// The Go module goldmark, as Debian packages it.
package bindings

import (
	"bytes"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"
	"plumbline"
)

func TestConformance(t *testing.T) {
	markdown := goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe()))
	plumbline.Run(t, "commonmark", plumbline.Binding{
		Name:    "go-goldmark",
		Version: "1.5.4",
		Call:    "goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe())).Convert(input, &output)",
		Codec: func(input []byte) ([]byte, error) {
			var output bytes.Buffer
			err := markdown.Convert(input, &output)
			return output.Bytes(), err
		},
	})
}
