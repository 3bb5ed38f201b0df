// The Go module BurntSushi/toml, as Debian packages it.
package bindings

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"plumbline"
)

// The library names the zone of a local time after its type.
var layouts = map[string]string{
	"datetime-local": "2006-01-02T15:04:05.999999999",
	"date-local":     "2006-01-02",
	"time-local":     "15:04:05.999999999",
}

func leaf(kind string, value any) any {
	return map[string]string{"type": kind, "value": fmt.Sprint(value)}
}

func tagEach[Item any](items []Item) any {
	tagged := []any{}
	for _, item := range items {
		tagged = append(tagged, tag(item))
	}
	return tagged
}

func tag(value any) any {
	switch value := value.(type) {
	case map[string]any:
		table := map[string]any{}
		for key, member := range value {
			table[key] = tag(member)
		}
		return table
	case []map[string]any:
		return tagEach(value)
	case []any:
		return tagEach(value)
	case time.Time:
		if layout, isLocal := layouts[value.Location().String()]; isLocal {
			return leaf(value.Location().String(), value.Format(layout))
		}
		return leaf("datetime", value.Format(time.RFC3339Nano))
	case float64:
		return leaf("float", strings.ToLower(fmt.Sprint(value)))
	case int64:
		return leaf("integer", value)
	}
	return leaf(fmt.Sprintf("%T", value), value)
}

func TestConformance(t *testing.T) {
	plumbline.Run(t, "toml", plumbline.Binding{
		Name:    "go-burntsushi-toml",
		Version: "1.2.0",
		Call:    "toml.Unmarshal(input, &document)",
		Profile: "1.0",
		Codec: func(input []byte) ([]byte, error) {
			document := map[string]any{}
			if err := toml.Unmarshal(input, &document); err != nil {
				return nil, plumbline.Reject(err)
			}
			return json.Marshal(tag(document))
		},
	})
}
