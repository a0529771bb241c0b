package browser

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// localeTimeout bounds the question to the system's locale program.
const localeTimeout = 5 * time.Second

// withUTF8 returns env with a locale in which file names are UTF-8. On Linux, Chromium converts them
// by the C library's locale, and drops a name that does not convert.
func withUTF8(env []string) []string {
	if runtime.GOOS != "linux" || isUTF8(env) {
		return env
	}
	// Only LC_ALL helps: with one category that is not installed, none is set.
	env = append(env, "LC_ALL=C.UTF-8")
	// These outrank it for the language that pages see, and for the choice of fonts.
	all, lang := os.Getenv("LC_ALL"), os.Getenv("LANG")
	if language := cmp.Or(os.Getenv("LANGUAGE"), all, os.Getenv("LC_MESSAGES"), lang); language != "" {
		env = append(env, "LANGUAGE="+language)
	}
	if fonts := cmp.Or(all, os.Getenv("LC_CTYPE"), lang); fonts != "" {
		env = append(env, "FC_LANG="+fonts)
	}
	return env
}

// isUTF8 asks the system, since a locale's name does not say whether it is installed. The program
// adds a complaint if any category is not.
func isUTF8(env []string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), localeTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "locale", "charmap")
	cmd.Env = env
	out, err := cmd.CombinedOutput()
	return err == nil && string(out) == "UTF-8\n"
}
