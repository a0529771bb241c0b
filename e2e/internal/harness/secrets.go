package harness

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"testing"
)

// SecretWord holds what each encoding treats differently.
const SecretWord = `Xq7 p@ss&"w/Zk93`

// PasswordField tells the server each value that it gets.
const PasswordField = `<input type=password aria-label=Password oninput="saw(this.value)">`

// StartWithSecret gives the server the credential "word" for the origins.
func StartWithSecret(t *testing.T, origins string, flags ...string) *Client {
	t.Helper()
	return Start(t, append(flags, "env:APP_WORD="+SecretWord, "--credential", "word=env:APP_WORD@"+origins)...)
}

// Everything is all that the server has said or written so far, by place.
func (c *Client) Everything() map[string]string {
	places := c.StateFiles()
	places["the names of files"] = strings.Join(slices.Collect(maps.Keys(places)), "\n")
	places["the replies"], places["standard error"] = c.Transcript.String(), c.Stderr.String()
	return places
}

// WantNowhere requires that no reply, log or file has one of the texts.
func (c *Client) WantNowhere(texts ...string) {
	c.T.Helper()
	for place, content := range c.Everything() {
		for _, text := range texts {
			if i := strings.Index(content, text); i >= 0 && !strings.HasSuffix(place, ".png") {
				c.T.Errorf("%q is in %s: %q", text, place, content[max(0, i-200):min(len(content), i+200)])
			}
		}
	}
}

// Traces are the letters at the secret's ends, which no escaping changes, and its forms in base64.
func Traces() []string {
	found := []string{"Xq7", "Zk93"}
	for _, prefix := range []string{"", "u:", "user:"} {
		found = append(found, base64.StdEncoding.EncodeToString([]byte(prefix + SecretWord))[8:20])
	}
	return found
}

// FillWord fills the field Word from the variable TABREIN_SECRET_W.
func (c *Client) FillWord() {
	c.T.Helper()
	c.Must("tab_act", Obj{
		"credentials": Obj{"w": Obj{"env": "TABREIN_SECRET_W"}}, "actions": []Obj{{"type": "fill", "target": "Word", "credential": "w"}},
	})
}
