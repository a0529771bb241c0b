// Package keyfile tells files that hold keys or sign-ins from ordinary ones, by name and by content.
// It must never put any of a file's content into what it returns.
package keyfile

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tabrein/tabrein/internal/userfile"
)

const (
	// maxSettingsBytes is how much is read of a file as lines of settings, and of an archive's member at all.
	maxSettingsBytes = 1 << 20
	// maxLayers bounds how deep archives and base64 are opened.
	maxLayers = 4
)

// Check returns what is wrong with sending a file, to follow its name in a sentence, or "".
// locate returns the byte ranges of the operator's own secrets in a text.
func Check(name string, data []byte, locate func(text string) [][2]int) string {
	c := checker{locate: locate, unpackBytes: maxUnpackedBytes, members: maxMembers}
	return c.check(name, data, 0)
}

// IsTemplate reports whether a file is named like .env.example. Only a value that looks generated counts in it.
func IsTemplate(name string) bool { return templateName().MatchString(plainName(name)) }

type checker struct {
	locate      func(string) [][2]int
	unpackBytes int64 // what is left of the limits on archives
	members     int
}

func (c *checker) check(name string, data []byte, layer int) string {
	name = plainName(name)
	text := decode(data)
	isTemplate := IsTemplate(name)
	if !isTemplate {
		if why := byName(name, text); why != "" {
			return why
		}
	}
	what, isJSON := jsonSecrets(text, isTemplate)
	if !isJSON {
		what = cmp.Or(what, lineSecrets(text, isTemplate))
	}
	if what = cmp.Or(binaryKeys(data), embeddedKeys(text), what); what != "" {
		return "holds " + what
	}
	if c.hasSecret(string(text)) {
		return "holds the value of a credential"
	}
	if layer == maxLayers {
		return ""
	}
	if inner, ok := fromBase64(text); ok {
		return c.check("", inner, layer+1)
	}
	return c.archive(name, data, layer+1)
}

// hasSecret passes over a secret such as "postgres" or "4711" where it may be just a word or a number.
func (c *checker) hasSecret(text string) bool {
	for _, at := range c.locate(text) {
		found := text[at[0]:at[1]]
		isPlain := len(found) < 16 && wordOrNumber().MatchString(found)
		// So few bytes turn up by chance in a picture.
		byChance := len(found) < 6 || len(found) < 8 && strings.Contains(text[:min(len(text), keyWindow)], "\x00")
		if !isPlain && !byChance || found == strings.TrimSpace(text) || passwordLabel().MatchString(text[max(at[0]-32, 0):at[0]]) {
			return true
		}
	}
	return false
}

// pattern compiles on first use, since every worker starts this binary.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	backupSuffix = pattern(`(\.(bak|backup|old|orig|save|copy|\d+)|~)+$`)
	templateName = pattern(`(^|[._-])(example|sample|template|tmpl|tpl|dist|schema)s?(\.\w+)?$`)
	secretName   = pattern(`^id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]*)?$|^ssh_host_\w+_key$|` +
		`\.(env|p12|pfx|jks|jceks|keystore|kdbx|ppk|keytab|keychain(-db)?|tfstate|kubeconfig)$|` +
		`^\.env\.|^[._]?(netrc|pgpass|htpasswd|git-credentials|kubeconfig|credentials|secrets|secring\.gpg|key[34]\.db|login data)$|` +
		`(^|\.)(secrets?|credentials|passwords)(\.\w+)?\.(json|ya?ml|toml|ini|properties|conf|cfg|tfvars|txt)$|^client_secret.*\.json$`)
	publicBlock   = pattern(`(?i)-----BEGIN [A-Z0-9 ]*(CERTIFICATE|PUBLIC KEY|CRL|PARAMETERS|PKCS7|CMS|SIGNATURE)`)
	wordOrNumber  = pattern(`^(\pL\p{Ll}*|\p{Lu}+|\d+)$`)
	passwordLabel = pattern(`(?i)(pass(word)?|pwd|secret|\bpin)["']?( ?[:=] *| is )["']?$`)
	bareKey       = pattern(`^\s*[\w+/=-]{16,}\s*$`)
)

// plainName is the last part of a path, in lower case and without the ending of a backup.
func plainName(name string) string {
	return backupSuffix().ReplaceAllString(strings.ToLower(strings.TrimSpace(path.Base(name))), "")
}

func byName(name string, text []byte) string {
	head := text[:min(len(text), maxSettingsBytes)]
	// Certificates end in .pem too, and slides in .key.
	isRandom := len(text) >= 16 && len(text) <= 128 && !utf8.Valid(text) && !bytes.HasPrefix(text, []byte("PK"))
	if secretName().MatchString(name) ||
		path.Ext(name) == ".pem" && !publicBlock().Match(head) && !bytes.HasPrefix(text, []byte{0x30, 0x82}) ||
		path.Ext(name) == ".key" && (isRandom || bareKey().Match(head)) {
		return "is named like a file of keys or sign-ins"
	}
	return ""
}

// decode is userfile.Text, also for UTF-16 that has no byte-order mark.
func decode(data []byte) []byte {
	switch {
	case len(data) < 4:
	case data[0] != 0 && data[1] == 0 && data[2] != 0 && data[3] == 0:
		data = append([]byte{0xff, 0xfe}, data...)
	case data[0] == 0 && data[1] != 0 && data[2] == 0 && data[3] != 0:
		data = append([]byte{0xfe, 0xff}, data...)
	}
	return userfile.Text(data)
}

// fromBase64 decodes a text that is nothing else, as keys are kept for CI.
func fromBase64(text []byte) ([]byte, bool) {
	if len(text) > maxSettingsBytes {
		return nil, false
	}
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimSpace(string(text)), "=\r\n"))
	return data, err == nil && len(data) > 0
}
