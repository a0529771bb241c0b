package redact

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func jar() []Cookie {
	return []Cookie{
		{Name: "sid", Value: "1"}, {Name: "theme", Value: "dark"}, {Name: "cart", Value: "blue%20whale", HTTPOnly: true}, {Name: "empty"},
		{Name: "ab", Value: "variantB"}, {Name: "i_like_tea", Value: "7c1e55a90b3d42f8"}, {Name: "cookie_consent", Value: "accepted-all"},
		{Name: "_ga", Value: "GA1.1.1234567890.1767225600"},
	}
}

func unmarked(c string) string { return strings.NewReplacer("‹", "", "›", "").Replace(c) }

// markedAs puts the marker in place of each part of a case that stands between ‹ and ›.
func markedAs(c, marker string) string {
	return regexp.MustCompile(`(?s)‹.*?›`).ReplaceAllString(c, marker)
}

// In each case, what must be hidden stands between ‹ and ›.
func TestScrubHides(t *testing.T) {
	for _, c := range []string{
		"sid=‹1›; theme=dark; i_like_tea=‹7c1e55a90b3d42f8›; data=1", "got ‹blue whale› and ‹blue%20whale›",
		"Cookie: ‹x=y; session=w›\nAccept: */*", "set-cookie: ‹auth=7; Path=/›", "Authorization: ‹Token abc›", "X-Api-Key: ‹abc›",
		"sent Bearer ‹abc.123›.", "sent Basic ‹" + b64("me:pw") + "›",
		"jwt ‹" + strings.TrimRight(b64(`{"alg":"none"}`), "=") + ".e30.c2ln› end",
		"key ‹sk_" + "test_abcdefghijkl›", "‹AKIA" + "AAAABBBBCCCCDDDD›", "‹ghp" + "_abcdefghijklmnop›",
		"-----BEGIN PRIVATE" + " KEY-----‹\nabc\n›-----END PRIVATE KEY-----",
		"GET https://‹me:p@ss›@example.com/a@b", "/cb?access_token=‹abc›&state=ok&apiKey=‹x›",
		"user%5Bpassword%5D=‹a+b›&remember=1", "?next=%2Fa%3Ftoken%3D‹abc›%26b%3D1", "PHPSESSID=‹abc›; x",
		`{"password": "‹a \"b\" \\›", "user":"me", "session_id":‹42›, "csrfToken":["‹a›", "‹b›"]}`,
		`"{\"secret\":\"‹a\\\"b›\",\"n\":1}"`, "{token: '‹abc›', n: 1}", `{"token":"‹cut off…›`,
		"password: ‹swordfish›", "password: ‹swordfish› for me", "token: ‹a1b2c3› sent", "password = ‹hunter2›",
		"session=‹123e4567-e89b-12d3-a456-426614174000›",
		"name=\"password\"\r\n\r\n‹a b›\r\n--x", `<meta name="csrf-token" content="‹abc›">`,
		"/maps?key=‹9f86d081884c7d659a2feaa0c55ad015›", `{session: "‹k3n5x›", password_hash: "‹a b›"}`,
		"/reset/‹Zk3vQ9xLm2Tp8RwYc5NbH7dJf4Gs›/confirm",
	} {
		if got := Scrub(unmarked(c), jar()); got != markedAs(c, "«hidden»") {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestScrubLeavesDebuggingText(t *testing.T) {
	for _, text := range []string{
		"invalid token", "password: too short", "password: must be 8 characters", "Password: required", "token: expired", "auth: 401",
		"session: started for me", "Unexpected token: }", "Unexpected token '<', \"<!DOCTYPE \"... is not valid JSON",
		"Bearer token missing", "Basic authentication failed", "Basic plan", "authorization: failed", "if (token === other) token => x",
		`{"error":"urgent needs oncall_id","token_type":"Bearer","max_tokens":100,"author":"me","token":null,"password":["is too short"]}`,
		"GET /api/orders/123e4567-e89b-12d3-a456-426614174000/items?page=2&sort=created_at 500", "order_123e4567-e89b-12d3-a456-426614174000",
		"/static/js/main.9f86d081884c7d659a2feaa0c55ad015.chunk.js", "/_next/static/chunks/Zk3vQ9xLm2Tp8RwYc5NbH7dJf4Gs.js:1:2",
		"/commit/da39a3ee5e6b4b0d3255bfef95601890afd80709", "/Users/Me/Projects/WebApp/Source/Components/NavBar",
		"    at HTMLButtonElement.handleSubmitButtonClickWithRetry2 (http://localhost:3000/src/auth.js:12:5)", "http://auth:8080/session:12:3",
		"__WEBPACK_IMPORTED_MODULE_12__ ERR_BLOCKED_BY_RESPONSE_NOT_SAME_ORIGIN getElementsByTagNameNSForIE11AndUp",
		"Donaudampfschifffahrtsgesellschaftskapitän 12345678901234567890123456789012345678 2026-01-15T10:20:30.123Z",
		"me@example.com https://example.com/@me node_modules/@scope/pkg", "password=«pw»&a=2", "fetch(url, {credentials: 'include'})",
		"theme=dark; ab=variantB; cookie_consent=accepted-all; _ga=GA1.1.1234567890.1767225600", `{cookie: "theme=dark; ab=variantB"}`,
		`{commit: "9fceb02d0ae598e95dc970b74767f19372d61af8", nextPageToken: "page2"}`, "deployed 9fceb02d0ae598e95dc970b74767f19372d61af8",
		`{session: "Morning keynote", signature: "Best regards, Ada", lastSession: "Closing"}`, "?session=keynote",
		"?pageToken=Zk3vQ9xLm2Tp8RwYc5NbH7dJf4Gs&cursor=Zk3vQ9xLm2Tp8RwYc5NbH7dJf4Gs", `{"request_id": "req_Zk3vQ9xLm2Tp8RwYc5NbH7dJf4Gs"}`,
		"sha384-Zk3vQ9xLm2Tp8RwYc5NbH7dJf4Gs+Zk3vQ9xLm2Tp8RwYc5", "trace 00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01",
		"how-to-upgrade-from-v2-to-v3-in-10-steps-2026", "sk-loading-spinner-container-wide",
	} {
		if got := Scrub(text, jar()); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestScrubHidesNearlyAllRandomTokens(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for name, encode := range map[string]func([]byte) string{
		"base64": base64.StdEncoding.EncodeToString, "base64url": base64.RawURLEncoding.EncodeToString,
	} {
		missed, data := 0, make([]byte, 32)
		for range 1000 {
			must(random.Read(data))
			if Scrub("got "+encode(data)+" back", nil) != "got «hidden» back" {
				missed++
			}
		}
		if missed > 10 {
			t.Errorf("%s: %d of 1000 were missed", name, missed)
		}
	}
}

func TestScrubJSON(t *testing.T) {
	raw := `{"token":["a",{"n":1}],"pin":1,"password":1234,"theme":"dark","mode":"dark","session":{"user":"me","value":"x1"},` +
		`"headers":[{"name":"X-Api-Key","value":"k"},{"name":"Accept","value":"*/*"}],"body":"{\"secret\":\"s\"}","auth":true}`
	want := `{"token":["«hidden»",{"n":1}],"pin":1,"password":"«hidden»","theme":"dark","mode":"dark",` +
		`"session":{"user":"me","value":"«hidden»"},` +
		`"headers":[{"name":"X-Api-Key","value":"«hidden»"},{"name":"Accept","value":"*/*"}],"body":"{\"secret\":\"«hidden»\"}","auth":true}`
	if got := string(ScrubJSON([]byte(raw), jar())); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSensitiveHeader(t *testing.T) {
	for name, want := range map[string]bool{
		"Cookie": true, "set-cookie": true, "Proxy-Authorization": true, "X-CSRF-Token": true, "x-api-key": true, "apikey": true,
		"X-Auth-User": true, "X-Hub-Signature-256": true, "X-Functions-Key": true, "X-Session-Id": true, "X-Next-Page-Token": false,
		"Content-Type": false, ":authority": false, "WWW-Authenticate": false, "Access-Control-Allow-Credentials": false,
		"Idempotency-Key": false, "X-Request-Id": false, "": false,
	} {
		if SensitiveHeader(name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}

func BenchmarkScrub(b *testing.B) {
	for _, unit := range []string{"ordinary text, ", ":", "token:", `token:\\`, "token:[ ", "eyJ", `name="token" `, "://a", "aB3",
		"@bearer "} {
		text := strings.Repeat(unit, 1<<20/len(unit))
		b.Run(unit, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Scrub(text, jar())
			}
		})
	}
}

func FuzzScrub(f *testing.F) {
	f.Add(`{"token":["a\"b"],"u":"https://a:b@c/?auth%3Dx"} password: é Cookie: a=1`)
	f.Fuzz(func(t *testing.T, text string) {
		if got := Scrub(text, jar()); utf8.ValidString(text) && !utf8.ValidString(got) {
			t.Fatalf("not UTF-8: %q", got)
		}
		if got := ScrubJSON([]byte(text), jar()); json.Valid([]byte(text)) && !json.Valid(got) {
			t.Fatalf("not JSON: %q", got)
		}
	})
}
