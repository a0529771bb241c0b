package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tabrein/tabrein/internal/cut"
)

const password = `Tr0ub @&"/ador|[é]😀+%41\n`

func holding(values ...string) *Redactor {
	r := New()
	for _, value := range values {
		r.Add(Secret{Name: "pw", Value: value})
	}
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func jsonEscape(s string) string {
	quoted := must(json.Marshal(s))
	return string(quoted[1 : len(quoted)-1])
}

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func spellingsOfPassword() map[string]string {
	return map[string]string{
		"plain":           password,
		"form":            url.QueryEscape(password),
		"path":            url.PathEscape(password),
		"URL in URL":      url.QueryEscape(url.QueryEscape(password)),
		"JSON":            jsonEscape(password),
		"JSON in JSON":    jsonEscape(jsonEscape(password)),
		"JSON in URL":     url.QueryEscape(jsonEscape(password)),
		"HTML":            html.EscapeString(password),
		"named HTML":      strings.NewReplacer("é", "&eacute;", `"`, "&quot;", "@", "&commat;", " ", "&nbsp;").Replace(password),
		"three layers":    jsonEscape(url.QueryEscape(html.EscapeString(password))),
		"snapshot":        strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, `"`, `\"`, "|", `\|`).Replace(password),
		"capitals":        strings.ToUpper(password),
		"wrapped":         strings.ReplaceAll(password, " ", "\n  "),
		"file name":       strings.NewReplacer(`"`, "_", "/", "_", "|", "_", `\`, "_").Replace(password),
		"hex":             hex.EncodeToString([]byte(password)),
		"base64":          b64(password),
		"base64url":       base64.RawURLEncoding.EncodeToString([]byte(password)),
		"base64 in URL":   url.QueryEscape(b64(password)),
		"base64 of JSON":  b64(jsonEscape(password)),
		"base64 of query": b64(url.QueryEscape(password)),
	}
}

func TestEverySpellingIsRedacted(t *testing.T) {
	v, control := holding(password), holding("another secret")
	for name, spelling := range spellingsOfPassword() {
		text := "before (" + spelling + ") after"
		if got := v.Redact(text); got != "before («pw») after" {
			t.Errorf("%s: %q", name, got)
		}
		if got := v.Locate(text); !slices.Equal(got, [][2]int{{8, 8 + len(spelling)}}) {
			t.Errorf("%s: located at %v", name, got)
		}
		if got := control.Redact(text); got != text {
			t.Errorf("%s: changed without the secret: %q", name, got)
		}
	}
}

func TestSecretIsRedactedWithoutWhatAPageDropsFromIt(t *testing.T) {
	for typed, held := range map[string]string{
		"demo-password\n": "demo-password", "  demo-password ": "demo-password", "demo-password\x00": "demo-password",
		" demo\npassword\r\n": " demo password", "demo\npassword ": "demo password",
	} {
		v := holding(typed)
		for _, echo := range []string{strings.TrimSpace(held), b64(held), hex.EncodeToString([]byte(held))} {
			if got := v.Redact("(" + echo + ")"); got != "(«pw»)" {
				t.Errorf("%q echoed as %q: got %q", typed, echo, got)
			}
		}
	}
}

// cutBefore is what a worker makes of a text whose start it leaves out.
func cutBefore(text string, at int) string {
	return "…⟦:" + hex.EncodeToString([]byte(text[max(0, at-cut.Context):at])) + "⟧" + text[at:]
}

func TestNothingIsLeftOfASecretThatWasCutThrough(t *testing.T) {
	long := strings.Repeat("0123456789", 5) + b64(strings.Repeat("a long key, ", 80))
	v, control := holding(password, long, "hunter2"), holding("another secret")
	spellings := spellingsOfPassword()
	spellings["longer than a cut's context"], spellings["weak"] = long, "hunter2"
	for name, spelling := range spellings {
		text := "(" + spelling + ")"
		for at := range text {
			if at < 2 || at > len(spelling) || len(spelling) > cut.Context && at%37 != 0 {
				continue
			}
			if got := v.Redact(v.FinishCuts(cut.At(text, at))); got != "(«pw»…" {
				t.Fatalf("%s, cut after %d bytes: %q", name, at, got)
			}
			if got := v.Redact(v.FinishCuts(cutBefore(text, at))); got != "…«pw»)" {
				t.Fatalf("%s, without its first %d bytes: %q", name, at, got)
			}
			if got := control.FinishCuts(cut.At(text, at)); got != text[:at]+"…" {
				t.Fatalf("%s: changed without the secret: %q", name, got)
			}
		}
	}
}

func TestAPieceOfASecretIsLeftAloneAtAnyCut(t *testing.T) {
	v := holding("Admin@Export99")
	for text, want := range map[string]string{
		"Admin…":                    "Admin…",
		"…Export99":                 "…Export99",
		"…n@Ex…":                    "…n@Ex…",
		cut.At("Administration", 5): "Admin…",
		cut.At("Admin@Export9", 8):  "Admin@Ex…",
		cut.At("Admin@Export9"+strings.Repeat(" ", 900), 8): "Admin@Ex…",
		cutBefore("dmin@Export99", 5):                       "…Export99",
	} {
		if got := v.Redact(v.FinishCuts(text)); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAWeakSecretIsHiddenOnlyAsAWholeToken(t *testing.T) {
	v := holding("postgres", "hunter2", "4711", "x!")
	for _, c := range []string{
		"‹postgres›", "as ‹POSTGRES›.", "Upgrade PostgreSQL to 17, or postgresql, or mypostgres", "Postgres", "post gres",
		`{"password":"‹hunter2›"}`, "?pw=‹hunter2›&n=1", "next=%3Fpw%3D‹hunter2›%26", `line\n‹hunter2›`, "‹HUNTER2›", "report_‹hunter2›.txt",
		"hunter22 ahunter2 hunter 2", "密码是‹hunter2›。", "‹%68unter2›", "(‹" + b64("hunter2") + "›)", "(‹" + b64("4711") + "›)",
		"PIN ‹4711›, order 147112, 47 11", "a ‹x!›b box!", "Key\u200b‹4711›\u200bNext",
	} {
		if got, want := v.Redact(unmarked(c)), markedAs(c, "«pw»"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOurOwnWordsAreNotTakenForAWeakSecret(t *testing.T) {
	v := holding("password", "12", "status", "pw")
	for c, redact := range map[string]func(string) string{
		"[12 textbox password required: Password] your ‹password›":                    v.Redact,
		"status: ‹status› ‹12›\n… 12 more lines, 12 controls (cursor \"c12\")":        v.Redact,
		`\[‹12› ‹password›: Pay] «pw»`:                                                v.Redact,
		`12 fields hold a password: "a ‹password›", [12 button: ‹12›], http://x/‹12›`: v.RedactSentence,
		"12 of 12 done: /home/password/a.png":                                         v.RedactStrong,
	} {
		if got, want := redact(unmarked(c)), markedAs(c, "«pw»"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	c := `{"status":"password","count":12,"ref":"12","name":"‹password›","error":{"message":"a password is \"‹12›\""}}`
	if got := string(v.RedactFields([]byte(unmarked(c)))); got != markedAs(c, "«pw»") {
		t.Errorf("got %s", got)
	}
}

func TestACheckpointKeepsAPlainWordInWhatItGivesBack(t *testing.T) {
	c := `{"task":"be ‹admin›","start_url":"/admin/","storage_state":{"cookies":[{"value":"admin"},{"value":"‹hunter2›"}]}}`
	if got := string(holding("admin", "hunter2").RedactFields([]byte(unmarked(c)))); got != markedAs(c, "«pw»") {
		t.Errorf("got %s", got)
	}
}

func TestATextWithAMarkerIsRefused(t *testing.T) {
	v := holding("postgres")
	for text, refused := range map[string]bool{
		"Upgrade «pw» to 17": true, "«hidden»": true, "/?q=%C2%ABpw%C2%BB": true, "100% «pw»": true, "Il a dit «bonjour»": false, "pw": false,
	} {
		if err := v.RefuseMarkers("other", text); (err != nil) != refused {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestRedactExamples(t *testing.T) {
	v := holding("demo-password", "demo-password-2", "straße café")
	for text, want := range map[string]string{
		"demo-password-2":                    "«pw»",
		"demo-passworddemo-password":         "«pw»«pw»",
		"%demo-password&#":                   "%«pw»&#",
		"STRASSE CAFÉ":                       "«pw»",
		b64("stra\xdfe caf\xe9"):             "«pw»",
		"Basic " + b64("me:demo-password"):   "Basic bWU6«pw»",
		"Basic " + b64("you:demo-password"):  "Basic eW91O«pw»",
		"Basic " + b64("user:demo-password"): "Basic dXNlcj«pw»",
	} {
		if got := v.Redact(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// escapeSome escapes each character in a way of its own. As with real encoders, letters and digits
// are escaped only in the first layer.
func escapeSome(random *rand.Rand, text string, first bool) string {
	var out strings.Builder
	for _, r := range text {
		way := random.IntN(7)
		if !first && isAlnum(r) {
			way = 6
		}
		switch way {
		case 0:
			for _, b := range []byte(string(r)) {
				fmt.Fprintf(&out, "%%%02X", b)
			}
		case 1:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		case 2:
			fmt.Fprintf(&out, "&#%d;", r)
		case 3:
			fmt.Fprintf(&out, "&#x%X;", r)
		case 4:
			out.WriteString(url.QueryEscape(string(r)))
		case 5:
			out.WriteString(jsonEscape(string(r)))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func TestAnyMixOfEscapesIsRedacted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune(`abnuxAF0125 %&#;+\"/<é世😀`)
	word := func(length int) string {
		runes := make([]rune, length)
		for i := range runes {
			runes[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(runes)
	}
	for range 3000 {
		value := "k" + word(10+random.IntN(10)) + "z"
		spelling := value
		for layer := range random.IntN(3) {
			spelling = escapeSome(random, spelling, layer == 0)
		}
		before := word(random.IntN(4))
		text := before + spelling + word(random.IntN(4))
		got := holding(value).Locate(text)
		if len(got) != 1 || got[0][0] > len(before) || got[0][1] < len(before)+len(spelling) {
			t.Fatalf("%q in %q: located at %v", value, text, got)
		}
	}
}

func TestRedactJSON(t *testing.T) {
	v := holding(password, "12345678")
	quoted := string(must(json.Marshal(password)))
	for raw, want := range map[string]string{
		`{ "a": [` + quoted + `, 1.50, "\ud800"], ` + quoted + `: null }`: `{ "a": ["«pw»", 1.50, "\ud800"], "«pw»": null }`,
		`{"pin":12345678,"n":-123456789.5}`:                               `{"pin":"«pw»","n":-123456789.5}`,
		`"\n12345678\""`:                                                  `"\n«pw»\""`,
		`{"broken":12345678`:                                              `{"broken":«pw»`,
		`{} 12345678`:                                                     `{} «pw»`,
	} {
		if got := string(v.RedactJSON([]byte(raw))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNothingIsDoneWithoutSecrets(t *testing.T) {
	v, raw := New(), []byte(`{"a":"b"}`)
	if n := testing.AllocsPerRun(10, func() { v.Redact("text"); v.RedactJSON(raw); v.Locate("text") }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func hostileTexts() []string {
	return []string{"ordinary text, ", `\`, "%25", "&amp;", "&#0", "…", "…a1", "Tr0ub ", `\u005c`, "%C3", `\ud83d\\`}
}

// The scanner gives up when its steps outgrow the text, so finding just the secret shows linear work.
func TestHostileTextStaysWithinTheStepBudget(t *testing.T) {
	v := holding(password)
	for _, unit := range hostileTexts() {
		filler := strings.Repeat(unit, 1<<13/len(unit)) + "."
		s := &scanner{dictionary: v.known}
		if got := s.scan(filler+password, openEnds{}); len(got) != 1 || got[0].start != len(filler) {
			t.Errorf("%q: found %v", unit, got[:min(3, len(got))])
		}
	}
}

func TestRestOfTextBuiltToStallIsHidden(t *testing.T) {
	v := holding(strings.Repeat("a", 4000) + "b")
	if got := v.Redact("start " + strings.Repeat("a", 1<<14) + "b end"); !strings.HasPrefix(got, "start ") ||
		!strings.HasSuffix(got, "«hidden»") {
		t.Errorf("got %d bytes", len(got))
	}
}

func BenchmarkRedact(b *testing.B) {
	v := holding(password, "demo-password")
	for _, unit := range hostileTexts() {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(unit, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				v.Redact(text)
			}
		})
	}
}

func FuzzRedact(f *testing.F) {
	f.Add(password, "%2", "5…")
	f.Add("demo-password", `…\`, "&amp;")
	f.Fuzz(func(t *testing.T, value, before, after string) {
		if !utf8.ValidString(value) || isWeak(value) || len(value) > 200 {
			return
		}
		v := holding(value)
		core := strings.TrimFunc(value, IsBlank)
		for _, spelling := range []string{core, url.QueryEscape(core), jsonEscape(core), html.EscapeString(core),
			hex.EncodeToString([]byte(value))} {
			text := before + spelling + after
			if !slices.ContainsFunc(v.Locate(text), func(r [2]int) bool { return r[0] <= len(before) && r[1] >= len(before+spelling) }) {
				t.Fatalf("%q in %q: located at %v", value, text, v.Locate(text))
			}
			if got := v.RedactJSON(must(json.Marshal(map[string]string{text: text}))); !json.Valid(got) {
				t.Fatalf("not JSON: %s", got)
			}
			if got := v.Redact(text); utf8.ValidString(text) && !utf8.ValidString(got) {
				t.Fatalf("not UTF-8: %q", got)
			}
		}
	})
}
