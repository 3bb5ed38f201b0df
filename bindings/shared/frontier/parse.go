package frontier

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	codeBOM               = "bom"
	codeDuplicateKey      = "duplicate-key"
	codeInvalidUTF8       = "invalid-utf8"
	codeNumberForbidden   = "number-forbidden"
	codeSyntax            = "syntax"
	codeUnpairedSurrogate = "unpaired-surrogate"
)

const byteOrderMark = "\xef\xbb\xbf"

// maxDepth exists because Go cannot recover from a stack overflow.
const maxDepth = 100_000

// errTooDeep is not an *Invalid, since the protocol allows any depth.
var errTooDeep = fmt.Errorf("frontier: cannot nest more than %d levels deep", maxDepth)

var keywords = []keyword{"null", "true", "false"}

var shortEscapes = map[string]rune{
	`\"`: '"',
	`\\`: '\\',
	`\/`: '/',
	`\b`: '\b',
	`\f`: '\f',
	`\n`: '\n',
	`\r`: '\r',
	`\t`: '\t',
}

// A parser stands in for encoding/json, which lets repeated keys, broken UTF-8
// and lone surrogates through.
type parser struct {
	rest  []byte // the input not yet read
	depth int    // how many arrays and objects are open
}

func parse(input []byte) (value, error) {
	p := parser{rest: input}
	if p.accept(byteOrderMark) {
		return nil, refuse(codeBOM, "the input starts with a byte order mark")
	}
	if !utf8.Valid(input) {
		return nil, refuse(codeInvalidUTF8, "the input is not UTF-8")
	}
	root, err := p.readValue()
	if err != nil {
		return nil, err
	}
	p.skipSpace()
	if len(p.rest) > 0 {
		return nil, refuse(codeSyntax, "more input follows the value")
	}
	return root, nil
}

// refuse takes a fixed message, as CF-V0-024 bars a failure from echoing input.
func refuse(code, message string) error {
	return &Invalid{Code: code, Message: message}
}

func (p *parser) readValue() (value, error) {
	switch {
	case p.acceptToken("{"):
		return p.readObject()
	case p.acceptToken("["):
		return p.readArray()
	case p.acceptToken(`"`):
		return p.readText()
	case p.atNumber():
		return nil, refuse(codeNumberForbidden, "a number must be written as a string")
	}
	for _, word := range keywords {
		if p.acceptToken(string(word)) {
			return word, nil
		}
	}
	return nil, refuse(codeSyntax, "expected a value")
}

// readObject starts after the opening brace.
func (p *parser) readObject() (object, error) {
	members := object{}
	err := p.readEntries("}", func() error {
		key, err := p.readKey()
		if err != nil {
			return err
		}
		if _, repeated := members[key]; repeated {
			return refuse(codeDuplicateKey, "an object has the same key twice")
		}
		members[key], err = p.readValue()
		return err
	})
	return members, err
}

// readKey also consumes the colon.
func (p *parser) readKey() (text, error) {
	if !p.acceptToken(`"`) {
		return "", refuse(codeSyntax, "expected a key")
	}
	key, err := p.readText()
	if err != nil {
		return "", err
	}
	if !p.acceptToken(":") {
		return "", refuse(codeSyntax, "expected a colon after the key")
	}
	return key, nil
}

// readArray starts after the opening bracket.
func (p *parser) readArray() (array, error) {
	var elements array
	err := p.readEntries("]", func() error {
		element, err := p.readValue()
		if err != nil {
			return err
		}
		elements = append(elements, element)
		return nil
	})
	return elements, err
}

// readEntries handles what arrays and objects share: commas, closer and depth.
func (p *parser) readEntries(closer string, readEntry func() error) error {
	if p.depth == maxDepth {
		return errTooDeep
	}
	p.depth++
	for first := true; !p.acceptToken(closer); first = false {
		if !first && !p.acceptToken(",") {
			return refuse(codeSyntax, "expected a comma or "+closer)
		}
		if err := readEntry(); err != nil {
			return err
		}
	}
	p.depth--
	return nil
}

// readText starts after the opening quote.
func (p *parser) readText() (text, error) {
	var content strings.Builder
	for !p.accept(`"`) {
		char, err := p.readChar()
		if err != nil {
			return "", err
		}
		content.WriteRune(char)
	}
	return text(content.String()), nil
}

func (p *parser) readChar() (rune, error) {
	char, width := utf8.DecodeRune(p.rest)
	switch {
	case width == 0:
		return 0, refuse(codeSyntax, "a string is never closed")
	case char < ' ':
		return 0, refuse(codeSyntax, "a control character is not escaped")
	case char == '\\':
		return p.readEscape()
	}
	p.rest = p.rest[width:]
	return char, nil
}

func (p *parser) readEscape() (rune, error) {
	escape := p.take(2)
	if escape == `\u` {
		return p.readUnicodeEscape()
	}
	char, known := shortEscapes[escape]
	if !known {
		return 0, refuse(codeSyntax, "JSON has no such escape")
	}
	return char, nil
}

// readUnicodeEscape starts after \u, and joins the halves of a surrogate pair.
func (p *parser) readUnicodeEscape() (rune, error) {
	first, err := p.readCodeUnit()
	if err != nil {
		return 0, err
	}
	if !utf16.IsSurrogate(first) {
		return first, nil
	}
	if !p.accept(`\u`) {
		return 0, refuse(codeUnpairedSurrogate, "a surrogate stands alone")
	}
	second, err := p.readCodeUnit()
	if err != nil {
		return 0, err
	}
	char := utf16.DecodeRune(first, second)
	if char == utf8.RuneError {
		return 0, refuse(codeUnpairedSurrogate, "a pair must be a high surrogate, then a low one")
	}
	return char, nil
}

func (p *parser) readCodeUnit() (rune, error) {
	const digitCount = 4
	digits := p.take(digitCount)
	unit, err := strconv.ParseUint(digits, 16, 16)
	if err != nil || len(digits) < digitCount {
		return 0, refuse(codeSyntax, `\u needs four hex digits`)
	}
	return rune(unit), nil
}

// atNumber looks only at the start, since a number is refused however it ends.
func (p *parser) atNumber() bool {
	unsigned := bytes.TrimPrefix(p.rest, []byte("-"))
	if len(unsigned) == 0 {
		return false
	}
	return '0' <= unsigned[0] && unsigned[0] <= '9'
}

// acceptToken is accept for the places where white space may come first.
func (p *parser) acceptToken(token string) bool {
	p.skipSpace()
	return p.accept(token)
}

// accept consumes expected if it comes next, and reports whether it did.
func (p *parser) accept(expected string) bool {
	var found bool
	p.rest, found = bytes.CutPrefix(p.rest, []byte(expected))
	return found
}

// take consumes count bytes, or all that remain if there are fewer.
func (p *parser) take(count int) string {
	taken := p.rest[:min(count, len(p.rest))]
	p.rest = p.rest[len(taken):]
	return string(taken)
}

func (p *parser) skipSpace() {
	p.rest = bytes.TrimLeft(p.rest, " \t\n\r")
}
