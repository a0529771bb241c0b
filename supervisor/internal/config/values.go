package config

import (
	"math"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/supervisor/internal/schema"
)

func (e entry) choice() (string, error) {
	valid := e.key.choices
	if value := strings.ToLower(strings.TrimSpace(e.text)); slices.Contains(valid, value) {
		return value, nil
	}
	return "", invalid("%.40q is not supported.", e.text).WithHint("%s", schema.Suggest(e.text, valid))
}

func (e entry) boolean() (bool, error) {
	value, err := strconv.ParseBool(strings.TrimSpace(e.text))
	if err != nil {
		return false, invalid("%.40q is neither true nor false.", e.text).WithHint("Give one of the two.")
	}
	return value, nil
}

func wholeNumber(text string, low, high int64) (int64, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || n != math.Trunc(n) || n < float64(low) || n > float64(high) {
		return 0, invalid("%.40q is not a whole number from %d to %d.", text, low, high).WithHint("Give one, without a unit.")
	}
	return int64(n), nil
}

func (e entry) number() (int64, error) { return wholeNumber(e.text, 1, e.key.max) }

func (e entry) count() (int, error) {
	n, err := e.number()
	return int(n), err
}

// word is a name that another program judges, such as a model's.
func (e entry) word() (string, error) {
	word := strings.TrimSpace(e.text)
	if word == "" || strings.ContainsFunc(word, unicode.IsControl) {
		return "", invalid("This must be one line of text.").WithHint("Correct it, or remove it for the default.")
	}
	return word, nil
}

func (e entry) path() (string, error) { return absolute(e.text, e.dir) }

func (e entry) milliseconds() (time.Duration, error) {
	n, err := e.number()
	return time.Duration(n) * time.Millisecond, err
}

// size is Settings.Viewport's type.
type size = struct{ Width, Height int }

func (e entry) size() (size, error) {
	first, second, _ := strings.Cut(strings.NewReplacer("X", "x", "×", "x", ",", "x").Replace(e.text), "x")
	w, badWidth := wholeNumber(first, protocol.MinViewportSide, protocol.MaxViewportSide)
	h, badHeight := wholeNumber(second, protocol.MinViewportSide, protocol.MaxViewportSide)
	if badWidth != nil || badHeight != nil {
		return size{}, invalid("%.40q is not a page size.", e.text).
			WithHint("Give a width and a height from %d to %d, such as 1280x720.", protocol.MinViewportSide, protocol.MaxViewportSide)
	}
	return size{int(w), int(h)}, nil
}

// proxy never repeats the address, which may hold a password.
func (e entry) proxy() (*url.URL, error) {
	address := strings.TrimSpace(e.text)
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	u, err := url.Parse(address)
	if err != nil || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, u.Scheme) || u.Hostname() == "" ||
		strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return nil, invalid("This is not a proxy's address.").
			WithHint("Give http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT, with any password URL-escaped.")
	}
	u.Path = ""
	return u, nil
}

func (e entry) patterns() ([]string, error) {
	var patterns []string
	for _, pattern := range e.list {
		pattern = strings.TrimSpace(pattern)
		if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
			return nil, invalid("%.40q is not a pattern.", pattern).WithHint("Give a variable's name, with * for any part.")
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

func (e entry) paths() ([]string, error) {
	var paths []string
	for _, given := range e.list {
		resolved, err := absolute(given, e.dir)
		if err != nil {
			return nil, err
		}
		paths = append(paths, resolved)
	}
	return paths, nil
}

// executable leaves a bare name for PATH, as a shell does.
func (e entry) executable() (string, error) {
	if e.text != "" && !strings.ContainsAny(e.text, `/\~`) {
		return e.text, nil
	}
	return absolute(e.text, e.dir)
}

// absolute expands ~, which no shell does for a file or for a client's list of arguments.
func absolute(given, dir string) (string, error) {
	switch {
	case strings.TrimSpace(given) == "":
		return "", invalid("The path is empty.").WithHint(`Give one, or "." for this folder.`)
	case given == "~" || strings.HasPrefix(given, "~/"):
		home, err := os.UserHomeDir()
		if err != nil || !filepath.IsAbs(home) {
			return "", invalid("There is no home folder for ~.").WithHint("Set HOME, or give the full path.")
		}
		return filepath.Join(home, given[1:]), nil
	case filepath.IsAbs(given):
		return filepath.Clean(given), nil
	}
	return filepath.Join(dir, given), nil
}
