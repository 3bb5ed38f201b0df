package plumbline

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Well past the depth that the command reads, so only a cycle gets here.
const deepest = 1000

var inPointer = strings.NewReplacer("~", "~0", "/", "~1")

// marshalExactly refuses what json.Marshal would change in silence, and says where a fault is.
func marshalExactly(result any) (json.RawMessage, error) {
	if what, place := firstInexact(reflect.ValueOf(result), 0); what != "" {
		where := "the top"
		if place != "" {
			where = "`" + place + "`"
		}
		return nil, fmt.Errorf("the result has %s at %s, which JSON cannot say exactly", what, where)
	}
	return json.Marshal(result)
}

func firstInexact(value reflect.Value, depth int) (what string, place string) {
	if !value.IsValid() || marshalsItself(value) {
		return "", ""
	}
	if depth > deepest {
		return "a cycle", ""
	}
	switch value.Kind() {
	case reflect.String:
		if !utf8.ValidString(value.String()) {
			return "text that is not UTF-8", ""
		}
	case reflect.Float32, reflect.Float64:
		if math.IsNaN(value.Float()) || math.IsInf(value.Float(), 0) {
			return fmt.Sprint(value.Float()), ""
		}
	case reflect.Func, reflect.Chan, reflect.Complex64, reflect.Complex128:
		return "a " + value.Kind().String(), ""
	case reflect.Pointer, reflect.Interface:
		return firstInexact(value.Elem(), depth+1)
	case reflect.Slice, reflect.Array, reflect.Map, reflect.Struct:
		return firstInexactPart(value, depth+1)
	}
	return "", ""
}

func marshalsItself(value reflect.Value) bool {
	if !value.CanInterface() {
		return false
	}
	switch value.Interface().(type) {
	case json.Marshaler, encoding.TextMarshaler:
		return true
	}
	return false
}

func firstInexactPart(value reflect.Value, depth int) (what string, place string) {
	isInexact := func(key string, part reflect.Value) bool {
		if what, place = firstInexact(part, depth); what != "" {
			place = "/" + inPointer.Replace(key) + place
		}
		return what != ""
	}
	switch value.Kind() {
	case reflect.Map:
		for members := value.MapRange(); members.Next(); {
			key := members.Key()
			if key.Kind() != reflect.String || !utf8.ValidString(key.String()) {
				return "a key that is not text", ""
			}
			if isInexact(key.String(), members.Value()) {
				break
			}
		}
	case reflect.Struct:
		for at := 0; at < value.NumField(); at++ {
			field := value.Type().Field(at)
			isWritten := (field.IsExported() || field.Anonymous) && field.Tag.Get("json") != "-"
			if isWritten && isInexact(field.Name, value.Field(at)) {
				break
			}
		}
	default:
		if value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8 {
			return "bytes (for JSON text, give a json.RawMessage)", ""
		}
		for at := 0; at < value.Len(); at++ {
			if isInexact(strconv.Itoa(at), value.Index(at)) {
				break
			}
		}
	}
	return what, place
}
