package sourcemap

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// frameLine matches a line of V8's stack traces that has a position.
var frameLine = lazy(`^ +at (?:(.+?) \((\S+):(\d+):(\d+)\)|(async )?(\S+):(\d+):(\d+))$`)

func parseFrame(line string) (p Position, ok bool) {
	m := frameLine().FindStringSubmatch(line)
	if m == nil {
		return p, false
	}
	p.Function, p.URL = strings.TrimSuffix(m[1], ".<anonymous>"), m[2]+m[6]
	if p.Function != m[1] {
		p.Function = "" // Only the receiver's class is left.
	}
	p.Line, _ = strconv.Atoi(m[3] + m[7])
	p.Column, _ = strconv.Atoi(m[4] + m[8])
	return p, true
}

// ParseStack returns the positions in an Error's stack, innermost first.
func ParseStack(text string) (frames []Position) {
	for line := range strings.SplitSeq(text, "\n") {
		if p, ok := parseFrame(line); ok {
			frames = append(frames, p)
		}
	}
	return frames
}

// Frame is Position, but spares a library's map, which is large and would say nothing that is shown.
func (m Mapper) Frame(ctx context.Context, p Position) Position {
	if p.Library = isLibrary(p.URL); p.Library {
		return p
	}
	return m.Position(ctx, p)
}

// Own returns the innermost of the app's own frames in each of the first files of a stack, up to a number.
// So a caller shows beside the helper that all of the app's requests go through.
func (m Mapper) Own(ctx context.Context, stack []Position, files int) (own []Position) {
	for _, p := range stack {
		if len(own) == files {
			break
		}
		p = m.Frame(ctx, p)
		if p.URL != "" && !p.Library && !slices.ContainsFunc(own, func(q Position) bool { return q.URL == p.URL }) {
			own = append(own, p)
		}
	}
	return own
}

// Rewrite maps the stack traces in a text, and folds each run of library frames into one line.
func (m Mapper) Rewrite(ctx context.Context, text, origin string) string {
	if !strings.Contains(text, "    at ") {
		return text
	}
	var lines []string
	folded := 0
	for line := range strings.SplitSeq(text, "\n") {
		p, isFrame := parseFrame(line)
		if isFrame {
			p = m.Frame(ctx, p)
			line = "    at " + p.named(p.Within(origin).exactPlace())
		}
		// A built-in, such as forEach, goes with the library that it has called.
		if !p.Library && (folded == 0 || !strings.HasSuffix(line, "(<anonymous>)")) {
			lines, folded = append(lines, line), 0
			continue
		}
		if folded++; folded > 1 {
			lines = lines[:len(lines)-1]
		}
		lines = append(lines, fmt.Sprintf("    (%d in libraries)", folded))
	}
	return strings.Join(lines, "\n")
}
