package credential

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/text/encoding/unicode"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/policy"
	"github.com/tabrein/tabrein/supervisor/internal/guard/redact"
)

const (
	app   = "https://app.example.com"
	other = "https://other.example.com"
	local = "http://127.0.0.1:8765"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func do(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func origins(list ...string) *policy.Origins { return new(must(policy.ParseOrigins(list))) }

func environment(vars map[string]string) func(string) (string, bool) {
	return func(name string) (string, bool) {
		value, ok := vars[name]
		return value, ok
	}
}

// project returns grants for a folder that holds these files and a credential folder, "secrets".
func project(t *testing.T, files map[string]string) Grants {
	dir := t.TempDir()
	do(t, os.Mkdir(filepath.Join(dir, "secrets"), 0o700))
	for name, content := range files {
		do(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return Grants{
		Credentials: map[string]Credential{}, Env: []string{"TABREIN_SECRET_*"},
		Dirs: []string{filepath.Join(dir, "secrets")}, WorkDir: dir, Allowed: policy.Any(),
	}
}

func bind(v *Vault, binding string) (Reference, error) {
	var b Binding
	if err := json.Unmarshal([]byte(binding), &b); err != nil {
		return Reference{}, err
	}
	return v.Bind("pw", map[string]Binding{"pw": b})
}

func wantError(t *testing.T, err error, code fault.Code, text string) {
	t.Helper()
	if !fault.HasCode(err, code) || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, want %s with %q", err, code, text)
	}
}

func wantOrigins(t *testing.T, ref Reference, where string, allowed ...string) {
	t.Helper()
	var got []string
	for _, origin := range []string{app, other, local} {
		if ref.Allows(must(policy.ParseOrigin(origin))) {
			got = append(got, origin)
		}
	}
	if fmt.Sprint(got) != fmt.Sprint(allowed) || ref.Where() != where {
		t.Errorf("allows %v (%s), want %v (%s)", got, ref.Where(), allowed, where)
	}
}

func TestOriginsComeFromTheOperator(t *testing.T) {
	g := project(t, nil)
	g.Credentials["plain"] = Credential{Env: "A", Secret: true}
	g.Credentials["pinned"] = Credential{Env: "B", Secret: true, Origins: origins(app)}
	g.Credentials["nowhere"] = Credential{Env: "C", Secret: true, Origins: origins()}
	v := NewVault(g, nil)
	wantOrigins(t, must(v.Bind("plain", nil)), "loopback addresses", local)
	wantOrigins(t, must(bind(v, `{"env":"TABREIN_SECRET_X"}`)), "loopback addresses", local)
	wantOrigins(t, must(v.Bind("pinned", nil)), app, app)
	wantOrigins(t, must(v.Bind("nowhere", nil)), "no origin")
	wantOrigins(t, must(bind(v, `"hunter2"`)), "any origin", app, other, local)
	wantOrigins(t, Reference{}, "no origin")

	g.Allowed = *origins(other)
	wantOrigins(t, must(NewVault(g, nil).Bind("plain", nil)), other, other)
}

func TestFieldRules(t *testing.T) {
	for _, c := range []struct {
		Credential
		field  FieldRule
		secret bool
	}{
		{Credential{Secret: true}, PasswordOnly, true},
		{Credential{Secret: true, AnyField: true}, AnyField, true},
		{Credential{Secret: true, TOTP: true}, OneLine, true},
		{Credential{}, AnyField, false},
	} {
		g := project(t, nil)
		c.Env = "TABREIN_SECRET_A"
		g.Credentials["a"] = c.Credential
		v := NewVault(g, nil)
		for _, ref := range []Reference{must(v.Bind("a", nil)), must(bind(v, `{"env":"TABREIN_SECRET_A"}`))} {
			if ref.Field() != c.field || ref.IsSecret() != c.secret {
				t.Errorf("%+v as %s: field %v, secret %v", c.Credential, ref.Name, ref.Field(), ref.IsSecret())
			}
		}
		if ref := must(bind(v, `{"env":"TABREIN_SECRET_B"}`)); ref.Field() != PasswordOnly || !ref.IsSecret() {
			t.Error("a source that is not configured must be a secret for password inputs")
		}
	}
}

func TestRulesFollowTheSourceUnderAnyName(t *testing.T) {
	g := project(t, map[string]string{"secrets/a.env": "PW=hunter2hunter2\nFREE=x", "secrets/whole": "PW=hunter2"})
	dir := g.Dirs[0]
	do(t, os.Symlink("a.env", dir+"/soft"), os.Link(dir+"/a.env", dir+"/hard"))
	g.Allowed = *origins(app, other)
	g.Credentials["file"] = Credential{File: dir + "/a.env", Key: "PW", Secret: true, Origins: origins(app)}
	g.Credentials["whole"] = Credential{File: dir + "/whole", Secret: true, Origins: origins(app)}
	g.Credentials["env"] = Credential{Env: "TABREIN_SECRET_A", Secret: true, Origins: origins(app, local)}
	g.Credentials["twin"] = Credential{Env: "TABREIN_SECRET_A", AnyField: true, Origins: origins(app, other)}
	v := NewVault(g, environment(map[string]string{"TABREIN_SECRET_A": "hunter2hunter2"}))

	for _, binding := range []string{
		`{"env":"TABREIN_SECRET_A"}`, `"{\"env\":\"TABREIN_SECRET_A\"}"`, `{"file":"secrets/a.env","key":"PW"}`,
		`{"file":"secrets/x/../a.env","key":"PW"}`, `{"file":"secrets/soft","key":"PW"}`, `{"file":"` + dir + `/hard","key":"PW"}`,
	} {
		ref := must(bind(v, binding))
		wantOrigins(t, ref, app, app)
		if value, _, err := v.Resolve(ref); value != "hunter2hunter2" || ref.Field() != PasswordOnly {
			t.Errorf("%s: %q, %v, field %v", binding, value, err, ref.Field())
		}
	}
	wantOrigins(t, must(bind(v, `{"file":"secrets/a.env","key":"FREE"}`)), app+", "+other, app, other)
	for _, binding := range []string{`{"file":"secrets/a.env"}`, `{"file":"secrets/hard"}`, `{"file":"secrets/whole","key":"PW"}`} {
		_, err := bind(v, binding)
		wantError(t, err, fault.PolicyDenied, "overlaps")
	}
}

func TestCallReachesOnlyWhatIsGranted(t *testing.T) {
	g := project(t, map[string]string{"outside": "hunter2hunter2", "secrets-old": "hunter2hunter2"})
	do(t, os.Symlink("../outside", g.Dirs[0]+"/link"), os.Symlink("..", g.Dirs[0]+"/up"))
	vars := environment(map[string]string{"HOME_KEY": "hunter2hunter2"})
	wide := g
	wide.Env, wide.Dirs = []string{"*"}, []string{g.WorkDir}
	for _, binding := range []string{
		`{"env":"HOME_KEY"}`, `{"file":"outside"}`, `{"file":"secrets/../outside"}`, `{"file":"secrets-old"}`,
		`{"file":"secrets/link"}`, `{"file":"secrets/up/outside"}`,
	} {
		_, err := bind(NewVault(g, vars), binding)
		wantError(t, err, fault.PolicyDenied, "--credential-")

		control := NewVault(wide, vars)
		if value, _, err := control.Resolve(must(bind(control, binding))); value != "hunter2hunter2" {
			t.Errorf("%s fails even when granted: %v", binding, err)
		}
	}
	do(t, os.Symlink("../missing", g.Dirs[0]+"/dangling"))
	for _, binding := range []string{`{"file":"missing"}`, `{"file":"secrets/dangling"}`, `{"file":"secrets/up/missing"}`} {
		_, err := bind(NewVault(g, vars), binding)
		wantError(t, err, fault.PolicyDenied, "credential_dirs")
	}
}

func TestFileSwappedAfterBindIsRefused(t *testing.T) {
	g := project(t, map[string]string{"outside": "hunter2", "secrets/pinned": "hunter2", "secrets/mine": "first"})
	g.Credentials["pinned"] = Credential{File: g.Dirs[0] + "/pinned", Secret: true, Origins: origins(app)}
	v, mine := NewVault(g, nil), g.Dirs[0]+"/mine"
	ref := must(bind(v, `{"file":"secrets/mine"}`))

	do(t, os.Remove(mine), os.WriteFile(mine, []byte("second"), 0o600))
	if value, _, err := v.Resolve(ref); value != "second" {
		t.Fatalf("a rewritten file gives %q, %v", value, err)
	}
	for _, swap := range []func() error{
		func() error { return os.Symlink("../outside", mine) },
		func() error { return os.Symlink("pinned", mine) },
		func() error { return os.Link(g.Dirs[0]+"/pinned", mine) },
	} {
		do(t, os.Remove(mine), swap())
		_, _, err := v.Resolve(ref)
		wantError(t, err, fault.PolicyDenied, `"pw"`)
	}
}

func TestBadBindingsAndNames(t *testing.T) {
	g := project(t, nil)
	g.Credentials["password"] = Credential{Env: "A"}
	v := NewVault(g, environment(nil))
	for binding, want := range map[string]string{
		`{}`: "exactly one", `{"env":"A","file":"b"}`: "exactly one", `{"env":"A","key":"b"}`: "exactly one",
		`{"env":"hunter2!"}`: "variable name", `{"env":"A","origins":["*"]}`: "origins is not", `["hunter2"]`: "object",
	} {
		_, err := bind(v, binding)
		wantError(t, err, fault.InvalidArgument, want)
	}
	_, err := v.Bind("pasword", nil)
	wantError(t, err, fault.CredentialUnavailable, `Did you mean "password"?`)
	_, err = v.Bind("hunter2", nil)
	wantError(t, err, fault.CredentialUnavailable, "Use one of: password.")
	_, err = v.Bind("a»\n[1 button]", map[string]Binding{"a»\n[1 button]": {literal: new("x")}})
	wantError(t, err, fault.InvalidArgument, "name is not valid")
	_, _, err = v.Resolve(must(v.Bind("password", nil)))
	wantError(t, err, fault.CredentialUnavailable, "MCP clients withhold most variables")

	if ref := must(bind(v, `"hunter2"`)); strings.Contains(fmt.Sprintf("%v %+v %#v", ref, ref, ref), "hunter2") {
		t.Error("printing a reference shows its literal")
	}
}

func resolveFile(t *testing.T, content, key string) (string, error) {
	v := NewVault(project(t, map[string]string{"secrets/f": content}), nil)
	value, _, err := v.Resolve(must(bind(v, fmt.Sprintf(`{"file":"secrets/f","key":%q}`, key))))
	return value, err
}

func TestFileValuesComeOutAsTyped(t *testing.T) {
	utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("K=pé\r\n"))
	for _, c := range [][3]string{
		{" pass word \n", "", " pass word "}, {"\ufeffpass\r\n", "", "pass"}, {"a\n\n", "", "a\n"},
		{`{"K":"a\"$B"}`, "K", `a"$B`}, {"// note\n{\"K\":12345678901234567890,} // end", "K", "12345678901234567890"},
		{"BB=1\nK=pa$B${B}$$\\n#x", "K", `pa$B${B}$$\n#x`}, {"export K = a b # note\r\n", "K", "a b"},
		{`K="a$B \"q\" \\ \d#" # note`, "K", `a$B "q" \ \d#`}, {`K='a\'`, "K", `a\`}, {"K=a=b==", "K", "a=b=="},
		{"K=`it's \"a\" #b` # note", "K", `it's "a" #b`}, {"B=1\nK='${B}'", "K", "${B}"}, {"B=1\nK=\"\\${B}\"", "K", "${B}"},
		{"B=1\nOTHER=${B}\nK=a`b", "K", "a`b"},
		{"K=1\n#K=2\n# K=3\nset -a\nK=4", "K", "4"}, {"K=real\nM=\"x\nK=inner\n\"", "K", "real"}, {utf16, "K", "pé"},
	} {
		if got, err := resolveFile(t, c[0], c[1]); got != c[2] {
			t.Errorf("%q: got %q, %v; want %q", c[0], got, err, c[2])
		}
	}
}

func TestStrayCharactersAreKeptWithAWarning(t *testing.T) {
	const space, unseen = "white space", "invisible"
	for typed, want := range map[string]string{
		"hunter2hunter2 ": space, "hunter2hunter2\n": space, "\u00a0hunter2hunter2": space,
		"hunter2hunter2\x00": unseen, "\x1b[32mhunter2hunter2\x1b[0m": unseen, "hunter2\u00a0hunter2": unseen,
		"\ufeffhunter2hunter2": unseen, "hunter2\u200bhunter2": unseen, "hunter2hunter2\u200d": unseen,
		"hunter2 hunter2": "", "hunter2\nhunter2": "", "hunter2\u3000👩\u200d🔬": "",
	} {
		v := NewVault(project(t, map[string]string{"secrets/f": string(must(json.Marshal(map[string]string{"K": typed})))}), nil)
		value, warning, err := v.Resolve(must(bind(v, `{"file":"secrets/f","key":"K"}`)))
		if value != typed || !strings.Contains(warning, want) || (warning == "") != (want == "") {
			t.Errorf("%q: got %q, %q, %v", typed, value, warning, err)
		}
	}
}

func TestFileErrorsNeverQuoteTheFile(t *testing.T) {
	for _, c := range [][3]string{
		{`{"K": hunter2}`, "K", "not a valid JSON"}, {`{"hunter2":"x"}`, "K", `no key "K"`}, {"hunter2", "K", `no key "K"`},
		{"```json\n{\"K\": \"hunter2\"}\n```\n", "K", "code fence"}, {"```\nA=hunter2\n```", "K", `no key "K"`},
		{`{"K":"hunter2","K":"b"}`, "K", "twice"}, {`{"K":["hunter2"]}`, "K", "no string"},
		{"A=1\nK=\"hunter2", "K", "line 2"}, {"K='it''s hunter2'", "K", "line 1"}, {"hunter2\xe9", "", "UTF-8"},
		{"DB=hunter2\nK=${DB}", "K", "reference"}, {"K=\"a$DB\"\nexport DB=hunter2", "K", "reference"},
		{"DB=1\nK=${DB:-hunter2}", "K", "reference"},
		{"K=`hunter2", "K", "line 1"},
		{"\n", "", "empty"}, {strings.Repeat("a", maxValueBytes+1), "", "longer than"}, {strings.Repeat("a", maxFileBytes+1), "K", "larger than"},
	} {
		_, err := resolveFile(t, c[0], c[1])
		wantError(t, err, fault.CredentialUnavailable, c[2])
	}
}

func TestOnlyRegularFilesAreRead(t *testing.T) {
	g := project(t, nil)
	do(t, syscall.Mkfifo(g.Dirs[0]+"/pipe", 0o600), syscall.Mkfifo(g.WorkDir+"/odd", 0o600))
	g.Dirs = append(g.Dirs, g.WorkDir+"/odd")
	g.Credentials["pipe"] = Credential{File: g.Dirs[0] + "/pipe"}
	v := NewVault(g, nil)
	_, _, err := v.Resolve(must(v.Bind("pipe", nil)))
	wantError(t, err, fault.CredentialUnavailable, "not a regular file")
	for file, want := range map[string]string{"secrets/pipe": "not a regular file", "secrets": "not a regular file",
		"secrets/no": "no such file", "odd/a": "not a directory"} {
		_, _, err := v.Resolve(must(bind(v, `{"file":"`+file+`"}`)))
		wantError(t, err, fault.CredentialUnavailable, want)
	}
}

// The seed and codes are the test vectors of RFC 6238.
func TestTOTP(t *testing.T) {
	const seed = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"
	for value, want := range map[string]string{
		seed: "287082", "gezd gnbv gy3t qojq gezd gnbv gy3t qojq\n": "287082",
		"otpauth://totp/App:me?digits=8&secret=" + seed: "94287082",
		"otpauth://hotp/App?secret=" + seed:             "", "otpauth://totp/App?digits=99&secret=" + seed: "",
		"otpauth://totp/App": "", "234567": "", "hunter2!hunter2!": "",
	} {
		v := NewVault(Grants{Credentials: map[string]Credential{"code": {Env: "A", TOTP: true}}}, environment(map[string]string{"A": value}))
		v.now = func() time.Time { return time.Unix(59, 0) }
		got, _, err := v.Resolve(must(v.Bind("code", nil)))
		if want == "" {
			wantError(t, err, fault.CredentialUnavailable, "not a TOTP seed")
		} else if got != want || v.Redact(seed) != "«code»" {
			t.Errorf("%q: got %q, %v; the seed shows as %q", value, got, err, v.Redact(seed))
		}
	}
}

func TestConfiguredSecretsAreHiddenBeforeAnyUse(t *testing.T) {
	variables := map[string]string{
		"A": "demo-user", "B": "pw-1", "TABREIN_SECRET_C": "pw-2", "TABREIN_SECRET_USER": "ada", "APP_PASSWORD": "pw-3", "APP_PORT": "8080",
		"OTHER_PASSWORD": "pw-4",
	}
	for name, value := range variables {
		t.Setenv(name, value)
	}
	v := NewVault(Grants{
		Env: []string{"TABREIN_SECRET_*", "APP_*"},
		Credentials: map[string]Credential{"user": {Env: "A"}, "me": {Env: "TABREIN_SECRET_USER"}, "b": {Env: "B", Secret: true},
			"unset": {Env: "NONE", Secret: true}},
	}, environment(variables))
	do(t, v.HideConfigured())
	const text = "demo-user ada 8080 pw-1 pw-2 pw-3 pw-4"
	if got := v.Redact(text); got != "demo-user ada 8080 «b» «TABREIN_SECRET_C» «APP_PASSWORD» pw-4" {
		t.Errorf("got %q", got)
	}
	must(v.Hide(must(bind(v, `{"env":"TABREIN_SECRET_C"}`))))
	if got := v.Redact("pw-2"); got != "«pw»" {
		t.Errorf("once a call has named it: %q", got)
	}
}

func TestSecretThatCannotBeRememberedIsNotGivenOut(t *testing.T) {
	v := NewVault(Grants{}, nil)
	for n, hasRoom := 0, true; hasRoom; n++ {
		hasRoom = v.Add(redact.Secret{Name: "other", Value: strconv.Itoa(n) + strings.Repeat("x", maxValueBytes)})
	}
	value, _, err := v.Resolve(must(bind(v, `"hunter2hunter2"`)))
	wantError(t, err, fault.LimitExceeded, "too many")
	if value != "" {
		t.Error("the value was given out")
	}
}

func TestResolveAndRedactSideBySide(t *testing.T) {
	v := NewVault(Grants{}, nil)
	var group sync.WaitGroup
	for i := range 16 {
		group.Go(func() {
			value, _, err := v.Resolve(must(bind(v, fmt.Sprintf(`"password-%02d"`, i))))
			if got := v.Redact(value); got != "«pw»" {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
	group.Wait()
}

func TestIsSource(t *testing.T) {
	g := project(t, map[string]string{"app.env": "a", "report.txt": "b", "secrets/a": "c", "target": "d"})
	dir := g.WorkDir + "/"
	do(t, os.Symlink("app.env", dir+"soft"), os.Link(dir+"app.env", dir+"hard"), os.Symlink("secrets", dir+"folder"),
		os.Link(dir+"secrets/a", dir+"copy"), os.Symlink("../target", dir+"secrets/out"))
	g.Credentials["a"] = Credential{File: dir + "app.env"}
	v, control := NewVault(g, nil), NewVault(Grants{}, nil)
	for _, name := range []string{"app.env", "soft", "hard", "secrets/a", "folder/a", "copy", "secrets/out", "target", "secrets/new"} {
		if !v.IsSource(dir+name) || control.IsSource(dir+name) {
			t.Errorf("%s: %v, and %v with nothing configured", name, v.IsSource(dir+name), control.IsSource(dir+name))
		}
	}
	if v.IsSource(dir+"report.txt") || v.IsSource(dir+"missing") {
		t.Error("an unrelated path counts as a source")
	}
}

func TestClientsHideEachOthersConfiguredSecretsButNotLiterals(t *testing.T) {
	g, env := project(t, nil), environment(map[string]string{"TABREIN_SECRET_X": "hunter2hunter2", "TOKEN": "the-bearer-token"})
	server, first, second, stranger := NewVault(g, env), NewVault(g, env), NewVault(g, env), NewVault(g, env)
	first.Join(server.Redactor)
	second.Join(server.Redactor)
	must(server.Key("token", Credential{Env: "TOKEN"}))
	for _, binding := range []string{`{"env":"TABREIN_SECRET_X"}`, `"only-mine-42"`} {
		_, _, err := first.Resolve(must(bind(first, binding)))
		do(t, err)
	}
	const text = `"hunter2hunter2 only-mine-42 the-bearer-token"`
	for v, want := range map[*Vault]string{first: `"«pw» «pw» «token»"`, second: `"«pw» only-mine-42 «token»"`, stranger: text} {
		if got, inJSON := v.Redact(text), string(v.RedactJSON([]byte(text))); got != want || inJSON != want {
			t.Errorf("got %s and %s, want %s", got, inJSON, want)
		}
		if got := v.Locate(text); len(got) != strings.Count(want, "«") || v.Active() != (len(got) > 0) {
			t.Errorf("for %s: located %v, active %t", want, got, v.Active())
		}
	}
}
