package keyfile

import (
	"bytes"
	"slices"
	"strings"
)

var (
	cookieLine = pattern(`(?mi)^[^\s]+\t(TRUE|FALSE)\t/[^\t\n]*\t(TRUE|FALSE)\t-?\d*\t[^\t\n]+\t\S|\A#LWP-Cookies.*\s+Set-Cookie3: `)
	// These match a whole file's first line that is no comment.
	netrc   = pattern(`(?is)^(machine\s+\S+|default)\s+((login|account|port)\s+\S+\s+)*password\s+\S`)
	pgpass  = pattern(`^[\w.*/-]+:(\d{4,5}|\*):[\w*-]+:[\w*@.-]+:\S+$`)
	loneJWT = pattern(`^(Bearer )?eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+$`)

	// setting is a line of dotenv, INI, TOML, YAML, properties or JSON.
	setting = pattern(`^(?:export |set |\$env:|- )?["']?(//\S+:\w+|[\w.@/-]+)["']?(\s*=\s*|:\s+|:$)(.*)$`)
	// frame is any other line that such a file may have.
	frame      = pattern(`^(\[.*\]|[\[\]{},]+|---|- \S+|"[^"]*",?)$`)
	kubernetes = pattern(`(?m)^kind: *["']?(Config|Secret)["']?\s*$`)
	xmlSetting = pattern(`<(\w+)>([^<\s]+)</|\b(?:key|name)="([^"]+)"\s+(?:value|connectionString)="([^"]+)"`)
)

// lineSecrets finds sign-ins in files that are made of settings. A program or prose that has such a line is not one.
func lineSecrets(data []byte, isTemplate bool) string {
	if data = data[:min(len(data), maxSettingsBytes)]; bytes.IndexByte(data, 0) >= 0 {
		return ""
	}
	if bytes.IndexByte(data, '\t') >= 0 || bytes.HasPrefix(data, []byte("#LWP")) {
		if cookieLine().Match(data) {
			return cookies
		}
	}
	var lines []string
	for line := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && line[0] != ';' && !strings.HasPrefix(line, "// ") {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	first, least := lines[0], anyValue
	if isTemplate {
		least = randomValue
	} else if netrc().MatchString(strings.Join(lines[:min(len(lines), 4)], " ")) || pgpass().MatchString(first) ||
		loneJWT().MatchString(first) || len(lines) > 1 && headsLogins(first) {
		return password
	}
	if addressPassword().MatchString(first) && isSecret("", first, least) || first[0] == '<' && xmlSecrets(data, max(least, noWord)) ||
		first[0] != '<' && settingsSecrets(lines, least, kubernetes().Match(data)) {
		return password
	}
	return ""
}

// headsLogins takes the header of a table that says where each password signs in. A list of users to import does not.
func headsLogins(line string) bool {
	columns := strings.FieldsFunc(line, func(r rune) bool { return r == ',' || r == ';' || r == '\t' })
	has := func(names ...string) bool {
		return slices.ContainsFunc(columns, func(column string) bool { return slices.Contains(names, squeeze(column)) })
	}
	return has("secretaccesskey") || has("password", "loginpassword") &&
		(has("url", "loginurl", "loginuri", "consolesigninurl", "consoleloginlink") || has("website") && has("loginname"))
}

func settingsSecrets(lines []string, least proof, isKubernetes bool) (found bool) {
	others := 0
	for _, line := range lines {
		m := setting().FindStringSubmatch(line)
		if m == nil {
			if !frame().MatchString(line) {
				others++
			}
			continue
		}
		name, sign, value := m[1], m[2], unquote(m[3])
		p := max(least, noWord)
		if sign == "=" && (name == strings.ToUpper(name) || strings.HasPrefix(name, "//")) || isKubernetes {
			p = least
		}
		if strings.HasPrefix(name, "//") { // npm's settings for one registry
			name = name[strings.LastIndex(name, ":")+1:]
		}
		found = found || isSecret(name, value, p)
	}
	return found && others*4 <= len(lines)
}

// unquote also drops a comma or a comment after the value.
func unquote(value string) string {
	if value != "" && strings.ContainsRune("\"'`", rune(value[0])) {
		value, _, _ = strings.Cut(value[1:], value[:1])
		return value
	}
	value, _, _ = strings.Cut(value, " #")
	return strings.TrimSpace(value)
}

func xmlSecrets(data []byte, p proof) bool {
	if bytes.Contains(bytes.ToLower(data[:min(len(data), keyWindow)]), []byte("html")) {
		return false
	}
	for _, m := range xmlSetting().FindAllSubmatch(data, -1) {
		if isSecret(string(m[1])+string(m[3]), string(m[2])+string(m[4]), p) {
			return true
		}
	}
	return false
}
