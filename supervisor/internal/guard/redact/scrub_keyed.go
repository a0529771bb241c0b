package redact

import (
	"net/url"
	"slices"
	"strings"
)

const (
	maxKeyBytes = 64
	// maxStatusDigits lets "auth: 401" through.
	maxStatusDigits = 3
)

// keyKind says what a key's name suggests about its value.
type keyKind int

const (
	plainKey    keyKind = iota
	commonKey           // an everyday word, such as "session", so an everyday value is no credential
	tokenKey            // a made-up string, so an ordinary word after it is prose
	passwordKey         // may be an ordinary word
	headerKey           // runs to the end of the line
	cookieKey           // names and values, which are judged as cookies
)

// hides judges a whole value under a key of this kind.
func (k keyKind) hides(value string) bool {
	switch {
	case k == plainKey, isHarmless(value):
		return false
	case k == cookieKey:
		return slices.ContainsFunc(strings.Split(value, ";"), func(pair string) bool {
			name, value, isPair := strings.Cut(strings.TrimSpace(pair), "=")
			return Cookie{Name: name, Value: value}.isCredential() || !isPair && commonKey.hides(name)
		})
	case k == commonKey:
		return !strings.Contains(strings.TrimSpace(value), " ") && (!isWord(value) || len(value) >= minStrongWordCharacters)
	}
	return true
}

// keyWords splits X-CSRF-Token, user[password] and apiKey2 into lower-case words.
func keyWords(key string) []string {
	var spaced strings.Builder
	for i, r := range key {
		letter := isLower(r) || isUpper(r)
		if !letter || isUpper(r) && isLower(byteAt(key, i-1)) {
			spaced.WriteByte(' ')
		}
		if letter {
			spaced.WriteRune(fold(r))
		}
	}
	return strings.Fields(spaced.String())
}

// NamesCredential reports whether a key or variable is named like a password or token.
func NamesCredential(key string) bool { return classify(key) != plainKey }

// classify goes by a key's last word, so that access_token counts and token_type does not.
func classify(key string) keyKind {
	words := keyWords(key[max(0, len(key)-maxKeyBytes):])
	for n := len(words); n > 0; n-- {
		last, joined := words[n-1], strings.Join(words[:n], "")
		endsIn := func(suffixes ...string) bool {
			return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(joined, suffix) })
		}
		switch {
		case (last == "token" || last == "key") && isPublicKey(strings.Join(words[:n], " ")):
			return plainKey
		case endsIn("authorization"):
			return headerKey
		case endsIn("cookie", "cookies"):
			return cookieKey
		case endsIn("password", "passwd", "passphrase", "passcode", "secret"), last == "pwd", last == "pass":
			return passwordKey
		case n == len(words) && endsIn("session", "signature"):
			return commonKey
		case endsIn("token", "apikey", "accesskey", "privatekey", "secretkey", "session", "sessionid", "sessid",
			"csrf", "xsrf", "auth", "jwt", "credential", "credentials", "signature", "codeverifier"),
			slices.Contains([]string{"sid", "sig", "otp", "totp", "bearer"}, last):
			return tokenKey
		case !slices.Contains([]string{"id", "key", "value", "hash", "code", "confirm", "confirmation"}, last):
			return plainKey
		}
	}
	return plainKey
}

// isPublicKey recognises the names of values that look random and open nothing: ids, digests and places in a listing.
func isPublicKey(key string) bool {
	words := keyWords(key[max(0, len(key)-maxKeyBytes):])
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	if len(words) > 1 && (last == "token" || last == "key") {
		return slices.Contains([]string{
			"page", "paging", "pagination", "next", "prev", "previous", "continuation", "continue", "cursor", "sync", "skip", "delta",
			"design", "color", "idempotency", "cache", "public",
		}, words[len(words)-2])
	}
	return slices.Contains([]string{"id", "cursor", "after", "before", "hash", "sha", "digest", "checksum", "integrity", "etag"}, last)
}

// isHarmless recognises what stands under a sensitive key without being its value: nothing, a
// constant, or a message such as "is too short".
func isHarmless(value string) bool {
	if strings.ContainsFunc(value, func(r rune) bool { return !isAlnum(r) && !strings.ContainsRune(" '.,()-", r) }) {
		return false
	}
	first, _, sentence := strings.Cut(strings.ToLower(strings.TrimRight(value, ".,")), " ")
	switch first {
	case "", "true", "false", "null", "undefined", "nil", "none", "include", "omit", "same-origin", "ok",
		"required", "invalid", "expired", "missing", "incorrect", "wrong", "empty", "failed", "denied", "blocked", "rejected", "mismatch":
		return first != "" || !sentence
	case "is", "must", "too", "not", "no", "cannot", "can't", "should", "does", "doesn't", "has", "was":
		return sentence
	}
	return false
}

// keyedSpans finds the values of sensitive keys in headers, queries, forms, logs and JSON, which may be escaped.
func keyedSpans(text string) []span {
	var spans []span
	for i := 0; i < len(text); {
		after, encoded := i+1, strings.EqualFold(text[i:min(i+3, len(text))], "%3D")
		if encoded {
			after = i + 3
		} else if text[i] != '=' && text[i] != ':' {
			i++
			continue
		}
		key, quoted := keyBefore(text, i)
		if kind := classify(key); kind != plainKey && !strings.ContainsRune("=>:", byteAt(text, after)) {
			v := keyedValue{text: text, key: key, kind: kind, quotedKey: quoted, encoded: encoded}
			v.assigned = text[i] != ':' && byteAt(text, i-1) != ' '
			after = v.read(after)
			spans = append(spans, v.spans...)
		}
		i = after
	}
	return spans
}

func keyBefore(text string, separator int) (key string, quoted bool) {
	window := text[max(0, separator-maxKeyBytes):separator]
	spaced := strings.TrimRight(window, " ")
	window = strings.TrimRight(spaced, `"'\`)
	start := len(window)
	for start > 0 && (isAlnum(rune(window[start-1])) || strings.ContainsRune("_-.[]%", rune(window[start-1]))) {
		start--
	}
	key = window[start:]
	if decoded, err := url.PathUnescape(key); err == nil {
		key = decoded
	}
	return key, len(window) < len(spaced)
}

// keyedValue reads what follows a sensitive key.
type keyedValue struct {
	text, key string
	kind      keyKind
	// assigned is key=value, and encoded is the same inside a query parameter.
	assigned, encoded, quotedKey bool
	spans                        []span
}

// read returns where the search for keys goes on.
func (v *keyedValue) read(after int) int {
	start := after
	if !v.assigned {
		start = runEnd(v.text, after, oneOf(" \t"))
	}
	if end, ok := v.readStrings(start); ok {
		return end
	}
	if v.assigned {
		end := start
		for end < len(v.text) && !strings.ContainsRune(" \t\r\n&;\"<>\\", rune(v.text[end])) &&
			(!v.encoded || !strings.HasPrefix(v.text[end:], "%26")) {
			end++
		}
		v.hide(start, start+len(strings.TrimRight(v.text[start:end], "',)")))
		return end
	}
	if (v.kind == headerKey || v.kind == cookieKey) && !v.quotedKey && !strings.ContainsRune("{[", byteAt(v.text, start)) {
		end := runEnd(v.text, start, noneOf("\r\n"))
		v.hide(start, end)
		return end
	}
	end := runEnd(v.text, start, noneOf(" \t\r\n,;\"'<>\\{}[]()"))
	if !v.isProse(v.text[start:end], start > after, end) {
		v.hide(start, end)
	}
	return end
}

// isProse judges the unquoted word after "key:", which ends at end.
func (v *keyedValue) isProse(word string, spaced bool, end int) bool {
	switch {
	case !strings.ContainsFunc(word, isAlnum):
		return true
	case v.quotedKey, strings.HasPrefix(strings.ToLower(v.key), "x-"):
		return false
	case !spaced && isDigit(rune(word[0])) && v.kind != passwordKey:
		return true // a port or a line number
	case runEnd(word, 0, isDigit) == len(word):
		return len(word) <= maxStatusDigits
	}
	word = strings.TrimRight(word, ".:!")
	if runEnd(word, 1, isLower) < len(word) {
		return false
	}
	return v.kind == tokenKey || v.kind == commonKey || byteAt(v.text, end) == ' ' && isAlnum(byteAt(v.text, end+1)) &&
		isHarmless(v.text[end-len(word):runEnd(v.text, end+1, isAlnum)])
}

// readStrings reads a quoted string, or an array's leading strings.
func (v *keyedValue) readStrings(start int) (end int, ok bool) {
	if byteAt(v.text, start) != '[' {
		return v.readString(start)
	}
	for end = start + 1; ; ok = true {
		next, more := v.readString(runEnd(v.text, end, oneOf(", \t\r\n")))
		if !more {
			return end, ok
		}
		end = next
	}
}

// readString reads to the quote that is escaped as deeply as the opening one, or else to the line's end.
func (v *keyedValue) readString(start int) (end int, ok bool) {
	open := runEnd(v.text, start, oneOf(`\`))
	quote, depth := byteAt(v.text, open), open-start
	if quote != '"' && quote != '\'' {
		return 0, false
	}
	backslashes := 0
	for end = open + 1; end < len(v.text) && v.text[end] != '\n'; end++ {
		// Each layer of escaping doubles the value's own backslashes.
		if rune(v.text[end]) == quote && backslashes%(2*depth+2) == depth {
			v.hide(open+1, end-depth)
			return end + 1, true
		}
		if backslashes++; v.text[end] != '\\' {
			backslashes = 0
		}
	}
	v.hide(open+1, end)
	return end, true
}

func (v *keyedValue) hide(start, end int) {
	if v.kind.hides(v.text[start:end]) {
		v.spans = append(v.spans, hidden(start, end))
	}
}
