package cdp

import (
	"encoding/json"
	"fmt"
	"testing"
)

func TestOtherShapesFallBackToParsing(t *testing.T) {
	for raw, want := range map[string]string{
		`{"sessionId":"S","result":{"a":1},"id":3}`:       `3 "" "S" {"a":1} ,"result":{"a":1},"sessionId":"S"}`,
		`{ "id": 3, "result": {} }`:                       `3 "" "" {} ,"result":{}}`,
		`{"id":3,"result":{},"sessionId":"\u0053"}`:       `3 "" "S" {} ,"result":{},"sessionId":"S"}`,
		`{"id":3,"result":{},"sessionId":"S","note":"x"}`: `3 "" "S" {} ,"result":{},"sessionId":"S"}`,
		`{"id":3}`: `3 "" "" {} ,"result":{}}`,
		`{"id":3,"error":{"code":1,"message":"m"}}`:               `3 "" ""  ,"error":{"code":1,"message":"m"}}`,
		`{"params":{"sessionId":"inner"},"method":"A.b"}`:         `0 "A.b" "" {"sessionId":"inner"} `,
		`{"method":"A.b","sessionId":"S","params":{"a":"\"}\""}}`: `0 "A.b" "S" {"a":"\"}\""} `,
	} {
		if _, ok := slice([]byte(raw)); ok {
			t.Errorf("%s was sliced", raw)
		}
		m, _ := parse([]byte(raw))
		if got := fmt.Sprintf("%d %q %q %s%s %s", m.id, m.method, m.sessionID, m.params, m.reply.Result, m.reply.Tail); got != want {
			t.Errorf("%s\n got %s\nwant %s", raw, got, want)
		}
	}
}

func TestUnreadableReplyFailsItsCall(t *testing.T) {
	if m, ok := parse([]byte(`{"id":3,"result":[`)); !ok || m.id != 3 || m.reply.Err == nil {
		t.Errorf("got %+v, %v", m, ok)
	}
}

// Whatever a page puts in a key or a value, the session and body are those that Chromium wrote.
func FuzzPageContentCannotForgeTheSession(f *testing.F) {
	f.Add("sessionId", "FORGED")
	f.Add("z", `"},"sessionId":"FORGED"}`)
	f.Add(`,"sessionId`, `FORGED\`)
	f.Fuzz(func(t *testing.T, key, value string) {
		body, err := json.Marshal(map[string]string{"": "", key: value})
		check(t, err)
		for session, end := range map[string]string{"": `}`, "REAL": `,"sessionId":"REAL"}`} {
			for _, start := range []string{`{"id":9,"result":`, `{"method":"A.b","params":`} {
				m, ok := slice([]byte(start + string(body) + end))
				if got := string(m.params) + string(m.reply.Result); !ok || m.sessionID != session || got != string(body) {
					t.Errorf("%s%s%s gave session %q and body %s", start, body, end, m.sessionID, got)
				}
			}
		}
	})
}

func TestLargeReplyIsNotCopied(t *testing.T) {
	raw := fmt.Appendf(nil, `{"id":12,"result":{"data":"%01000000d"},"sessionId":"S"}`, 0)
	m, _ := slice(raw)
	if &m.reply.Tail[0] != &raw[len(`{"id":12`)] || &m.reply.Result[0] != &raw[len(`{"id":12,"result":`)] {
		t.Error("the reply does not share the message's memory")
	}
}
