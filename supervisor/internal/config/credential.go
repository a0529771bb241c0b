package config

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// flagCredentials reads NAME=env:VAR@ORIGIN and NAME=file:PATH#KEY@ORIGIN. Its errors do not repeat
// the source, where someone may have put the value.
func flagCredentials(values []string, dir string) (map[string]credential.Credential, error) {
	credentials := map[string]credential.Credential{}
	for _, value := range values {
		name, rest, _ := strings.Cut(value, "=")
		form, rest, _ := strings.Cut(rest, ":")
		source, origins := cutOrigins(rest)
		c := credential.Credential{Secret: true}
		switch strings.ToLower(form) {
		case "env":
			c.Env = source
		case "file":
			c.File = source
			if i := strings.LastIndexByte(source, '#'); i >= 0 {
				c.File, c.Key = source[:i], source[i+1:]
			}
		}
		if c.Env == "" && c.File == "" || strings.HasSuffix(source, "#") {
			return nil, invalid("The credential has no source.").
				WithHint("Write NAME=env:VAR@ORIGIN or NAME=file:PATH#KEY@ORIGIN; a value itself is not accepted here.")
		}
		c, err := finishCredential(name, c, origins, dir)
		if err != nil {
			return nil, err
		}
		if _, twice := credentials[name]; twice {
			return nil, invalid("%q is given twice.", name).WithHint("Give it once, with its origins separated by commas.")
		}
		credentials[name] = c
	}
	return credentials, nil
}

// cutOrigins splits at the @ before the origins, and leaves one in a folder's name alone.
func cutOrigins(text string) (source string, origins []string) {
	head, _, hasScheme := strings.Cut(text, "://")
	i := strings.LastIndexByte(head, '@')
	if i < 0 || !hasScheme && strings.ContainsAny(text[i:], "/#") {
		return text, nil
	}
	return text[:i], strings.Split(text[i+1:], ",")
}

// finishCredential checks c and adds its origins, which are nil if none were given.
func finishCredential(name string, c credential.Credential, origins []string, dir string) (credential.Credential, error) {
	err := credential.CheckName(name)
	switch {
	case err != nil:
	case len(slices.DeleteFunc([]bool{c.Env != "", c.File != "", c.Command != nil}, func(given bool) bool { return !given })) != 1,
		c.Key != "" && c.Env != "":
		err = invalid("The credential needs exactly one source.").
			WithHint(`Give "env", "file" or, for a credential, "command". The last two may have a "key".`)
	case c.Env != "":
		err = credential.CheckVariable(c.Env)
	case c.File != "":
		c.File, err = absolute(c.File, dir)
	}
	if err == nil && c.IsHTTP() {
		err = checkHTTP(c, origins)
	}
	if err != nil || origins == nil {
		return c, err
	}
	listed, err := policy.ParseOrigins(origins)
	if err != nil {
		return c, badOrigins(err)
	}
	if c.IsHTTP() && listed.IsAny() {
		return c, needsOrigins()
	}
	c.Origins = &listed
	return c, nil
}

// browsersHeaders are those that the browser sets by itself, or refuses to be given.
const browsersHeaders = "connection content-length cookie cookie2 host keep-alive " +
	"origin referer set-cookie te trailer transfer-encoding upgrade"

// checkHTTP judges a credential that goes with requests. Its errors repeat nothing, in case the value was put there.
func checkHTTP(c credential.Credential, origins []string) error {
	header := strings.ToLower(c.Header)
	switch {
	case c.Header != "" && c.HTTPUser != "", c.TOTP, c.AnyField:
		return invalid(`A credential with "header" or "http_user" takes neither the other, nor "totp" or "any_field".`).
			WithHint("Give each use a credential of its own.")
	case c.Header != "" && !httpguts.ValidHeaderFieldName(c.Header):
		return invalid(`"header" is not a header's name.`).
			WithHint(`Give only the name, such as "Authorization". The source holds all of its value.`)
	case slices.Contains(strings.Fields(browsersHeaders), header), strings.HasPrefix(header, "proxy-"), strings.HasPrefix(header, "sec-"):
		return invalid("The browser keeps the header %s for itself.", c.Header).
			WithHint("Name another. Cookies come from a state file or a profile.")
	case strings.ContainsFunc(c.HTTPUser, func(r rune) bool { return r == ':' || unicode.IsControl(r) }):
		return invalid(`"http_user" has a colon or a control character.`).WithHint("Give only the user's name. The source holds the password.")
	case len(origins) == 0:
		return needsOrigins()
	}
	return nil
}

// needsOrigins is because nobody decides to send such a credential: every site on a wider list would get it.
func needsOrigins() error {
	return invalid(`A credential with "header" or "http_user" needs exact "origins".`).
		WithHint(`List those that may get it, as in "origins": ["https://staging.example.com"].`)
}
