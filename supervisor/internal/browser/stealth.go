package browser

import (
	"context"
	"strings"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	cdproto "github.com/chromedp/cdproto/cdp"

	"github.com/tabrein/tabrein/cdp"
)

// stealthFlags reach every frame and worker from their first request, which no override by CDP does.
func stealthFlags(ctx context.Context, o Options, path, scratchDir string) ([]string, error) {
	args := []string{"--disable-blink-features=AutomationControlled"}
	if !o.Headless {
		return args, nil
	}
	// Only the browser knows its platform, its Chromium's version and its maker's suffix.
	o.ExecutablePath = path
	agent, err := ask(ctx, o, scratchDir, func(ctx context.Context, root cdp.Session) (string, error) {
		about, err := cdp.Call(ctx, root, cdpbrowser.GetVersion, cdproto.Empty{})
		return about.UserAgent, err
	})
	return append(args, "--user-agent="+ordinaryAgent(agent)), err
}

// ordinaryAgent also reduces the version to its first number, as an ordinary browser does.
func ordinaryAgent(agent string) string {
	words := strings.Fields(strings.ReplaceAll(agent, "Headless", ""))
	for i, word := range words {
		if major, _, _ := strings.Cut(word, "."); strings.HasPrefix(word, "Chrome/") {
			words[i] = major + ".0.0.0"
		}
	}
	return strings.Join(words, " ")
}
