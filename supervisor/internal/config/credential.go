package config

import (
	"strings"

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
	case (c.Env == "") == (c.File == "") || c.Key != "" && c.File == "":
		err = invalid("The credential needs exactly one source.").WithHint(`Give "env", or "file" with or without "key".`)
	case c.Env != "":
		err = credential.CheckVariable(c.Env)
	default:
		c.File, err = absolute(c.File, dir)
	}
	if err != nil || origins == nil {
		return c, err
	}
	listed, err := policy.ParseOrigins(origins)
	if err != nil {
		return c, badOrigins(err)
	}
	c.Origins = &listed
	return c, nil
}
