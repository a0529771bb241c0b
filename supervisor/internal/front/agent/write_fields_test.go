package agent

import (
	"slices"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/guard/writes"
)

// posted reads "PATH BODY".
func posted(request string) writes.Write {
	path, body, _ := strings.Cut(request, " ")
	return writes.Write{Method: "POST", RawURL: "http://a.test" + path, Raw: []byte(body), ContentType: "application/x-www-form-urlencoded"}
}

func donationForm() []protocol.FormEntry {
	return []protocol.FormEntry{
		{Name: "amount", Value: "5"}, {Name: "monthly"}, {Name: "note", Value: "a\nb"}, {Name: "agree", Value: "on"},
		{Name: "account", Value: "12345678901234567890"}, {Name: "k", IsOpaque: true},
	}
}

func TestWhichRequestsContradictTheirForm(t *testing.T) {
	for request, want := range map[string]string{
		"/ amount=5&note=a%0D%0Ab&agree=on&k=fresh&submit=Go":           "",
		`/ {"gift": {"amount": 5.00, "monthly": false, "agree": true}}`: "",
		`/ {"amount": "5", "fees": [{"amount": 1}]}`:                    "",
		"/ event=click":           "",
		"/ amount=500&monthly=on": "amount monthly",
		"/ amount=5&amount=500":   "amount",
		"/?amount=500 ":           "amount",
		`/ {"variables": {"amount": 500, "monthly": true, "agree": false}}`: "agree amount monthly",
		"/ account=12345678901234567891":                                    "account",
	} {
		if got := strings.Join(contradictions(posted(request), donationForm()), " "); got != want {
			t.Errorf("%s: %q, want %q", request, got, want)
		}
	}
}

func TestWhichRequestsAreTheOneThatWasApproved(t *testing.T) {
	grant := func(request string) *approval {
		return &approval{Request: sendingOf(posted(request), donationForm(), secretless().Page)}
	}
	for _, test := range []struct{ before, now, differing string }{
		{"/ a=1&csrf_token=x&authenticity_token=x&_token=x&k=x", "/ k=y&csrf_token=y&authenticity_token=y&_token=y&a=1", ""},
		{`/?_=1 {"a": 1, "b": [2], "_csrf": "x"}`, `/?_=2 {"_csrf":"y","b":[2],"a":1}`, ""},
		{"/ a=1", "/ a=1&monthly=on", "monthly"},
		{"/ a=1&a=2", "/ a=1", "a"},
		{"/ state=CA&token=ETH", "/ state=NY&token=BTC", "state token"},
		{"/?id=3f2a9c0e11d84b7a ", "/?id=4f2a9c0e11d84b7a ", "?id"},
		{`/ {"to": [{"id": 9007199254740992}]}`, `/ {"to": [{"id": 9007199254740993}]}`, "to[0].id"},
		{"/ a=%zz", "/ a=%zy", "a"},
	} {
		before, now := grant(test.before), grant(test.now)
		if got := before.changeFrom(now).Fields; !slices.Equal(got, strings.Fields(test.differing)) || before.Request.To != now.Request.To {
			t.Errorf("%s and %s differ in %q", test.before, test.now, got)
		}
	}
	if grant("/items/7 ").Request.To == grant("/items/8 ").Request.To {
		t.Error("two paths are one")
	}
}
