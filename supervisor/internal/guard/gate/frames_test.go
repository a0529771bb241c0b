package gate

import (
	"strings"
	"testing"
)

func TestFrameIsJudgedByItsRealHost(t *testing.T) {
	const home = "https://allowed.test"
	long := strings.Repeat("x", maxFrameURL)
	// Its first maxFrameURL bytes read as the allowed origin.
	disguised := home + ":" + strings.Repeat("0", maxFrameURL-len(home+":443")) + "443@other.test/"
	for _, test := range []struct {
		url     string
		allowed bool
	}{
		{home + "/" + long, true},
		{"https://" + long + "@allowed.test/", true},
		{"about:srcdoc", true},
		{"data:text/html," + long, true},
		{disguised, false},
		{"https://" + long + "@other.test/", false},
		{"https://a..other.test/", false},
		{"blob:https://a!b.other.test/1", false},
		{"https://a..other.test/" + long, false},
	} {
		p := (&Gate{}).newWorkerConn(&Route{})
		p.frames.record(frameInfo{ID: "top", URL: home}, "top")
		f := p.frames.record(frameInfo{ID: "inner", ParentID: "top", URL: test.url}, "top")
		p.policy = only(home)
		listed := p.mayRead("inner").Allow
		p.policy = everywhere()
		if open := p.mayRead("inner").Allow; listed != test.allowed || !open || len(f.url) > maxFrameURL {
			t.Errorf("%.40s: with a list %t, without %t; %d bytes kept", test.url, listed, open, len(f.url))
		}
		p.end(nil)
	}
}
