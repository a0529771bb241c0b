package policy

import (
	"fmt"
	"testing"
)

// BenchmarkMayOpen decides under the longest allowlist.
func BenchmarkMayOpen(b *testing.B) {
	var entries []string
	for i := range 256 {
		entries = append(entries, fmt.Sprintf("https://app%d.example.com", i))
	}
	allowed, err := ParseOrigins(entries)
	if err != nil {
		b.Fatal(err)
	}
	for _, test := range []struct {
		name, url string
		want      bool
	}{{"allowed", "https://app255.example.com/orders?page=2", true}, {"blocked", "https://other.example.com/", false}} {
		b.Run(test.name, func(b *testing.B) {
			for b.Loop() {
				if (Policy{Allowed: allowed}).MayOpen(test.url).Allow != test.want {
					b.Fatal("the decision is wrong")
				}
			}
		})
	}
}
