package cdp

import (
	"strings"
	"testing"
)

// BenchmarkScan reads messages in Chromium's own shape, and in any other, which has to be parsed.
func BenchmarkScan(b *testing.B) {
	for _, message := range []struct{ name, raw string }{
		{"event", `{"method":"Network.dataReceived","params":{"requestId":"7.12","timestamp":1234.5,"dataLength":512},"sessionId":"0F3A"}`},
		{"megabyte", `{"id":7,"result":{"data":"` + strings.Repeat("a", 1<<20) + `"},"sessionId":"0F3A"}`},
	} {
		for _, way := range []struct {
			name string
			read func([]byte) (incoming, bool)
		}{{"sliced", slice}, {"parsed", parse}} {
			b.Run(message.name+"/"+way.name, func(b *testing.B) {
				raw := []byte(message.raw)
				for b.Loop() {
					if m, ok := way.read(raw); !ok || m.sessionID != "0F3A" {
						b.Fatal("the message was not read")
					}
				}
			})
		}
	}
}
