package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// minEncodedCharacters is the length from which base64 or hex does not turn up by chance.
const minEncodedCharacters = 8

// form is one spelling of a secret. Escapes, letter case and white space need no forms of their
// own, because the scanner reads through them.
type form struct {
	text string
	// weak forms could be part of ordinary text, and so count only as whole tokens.
	weak bool
	// In base64 the character before and the one after may hold some of the secret's bits.
	sharesBefore, sharesAfter bool
}

func formsOf(value string) (forms []form) {
	for _, text := range []string{
		value,
		strings.ReplaceAll(value, "ß", "ss"), // its capital is two letters
		strings.ReplaceAll(value, "+", " "),  // put in a query unescaped, then decoded
		asFileName(value, ""),
		asFileName(value, "~"),
	} {
		forms = append(forms, form{text: text, weak: isWeak(value)})
	}
	for _, held := range heldAs(value) {
		for _, data := range encodedAs(held) {
			forms = append(forms, encodedForms([]byte(data))...)
		}
	}
	return forms
}

func encodedForms(data []byte) []form {
	forms := []form{{text: hex.EncodeToString(data)}}
	for offset := range 3 {
		firstBit, endBit := 8*offset, 8*(offset+len(data))
		shifted := append(make([]byte, offset), data...)
		for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			forms = append(forms, form{
				text:         alphabet.EncodeToString(shifted)[(firstBit+5)/6 : max(endBit/6, (firstBit+5)/6)],
				sharesBefore: firstBit%6 != 0,
				sharesAfter:  endBit%6 != 0,
			})
		}
	}
	forms = slices.DeleteFunc(forms, func(f form) bool { return len(f.text) < minEncodedCharacters })
	if whole := base64.StdEncoding.EncodeToString(data); len(data)*8/6 < minEncodedCharacters {
		forms = append(forms, form{text: whole, weak: true})
	}
	return forms
}

// heldAs returns what a page may have in place of the value: a one-line input drops final line breaks
// and makes spaces of the others, and many forms trim. Once encoded, such white space cannot be read through.
func heldAs(value string) []string {
	oneLine := strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ").Replace(strings.TrimRight(value, "\r\n"))
	all := []string{value, oneLine, strings.TrimFunc(value, IsBlank), strings.TrimFunc(oneLine, IsBlank)}
	slices.Sort(all)
	return slices.Compact(all)
}

// asFileName is what Chromium makes of the value in a download's name. What it does with a tilde
// depends on the place.
func asFileName(value, alsoReplaced string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(`"*/:<>?\|`+alsoReplaced, r) {
			return '_'
		}
		return r
	}, value)
}

// encodedAs returns the bytes that a page may hand to a base64 or hex encoder: UTF-8, the value
// inside JSON or a query, and Latin-1, which btoa uses.
func encodedAs(value string) []string {
	// The only error is invalid UTF-8, which reaches a page as U+FFFD too.
	quoted, _ := jsontext.AppendQuote(nil, value)
	// Some servers' JSON also escapes & < and >.
	forHTML, _ := json.Marshal(value)
	query := url.QueryEscape(value)
	component := strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(query)
	all := []string{value, string(quoted[1 : len(quoted)-1]), string(forHTML[1 : len(forHTML)-1]), query, component}
	if !strings.ContainsFunc(value, func(r rune) bool { return r > 0xff }) {
		var latin1 []byte
		for _, r := range value {
			latin1 = append(latin1, byte(r))
		}
		all = append(all, string(latin1))
	}
	slices.Sort(all)
	return slices.Compact(all)
}
