package provider

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"os"
	"regexp"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	maxAttempts = 4
	// maxLimitedAttempts is for a rate limit that names no time. Most count by the minute, and its waits outlast one.
	maxLimitedAttempts = 8
	// firstBackoff doubles after each attempt up to maxBackoff, unless the service names a time.
	firstBackoff = time.Second
	maxBackoff   = 32 * time.Second
	// maxRetryWait is the longest named time that is waited for. A longer one fails at once.
	maxRetryWait = time.Minute
)

// exchange sends a request until its answer is final. Asking a model changes nothing, so it may be repeated.
// isRefusal tells a failure that is about the request, whatever its status.
func (s *service) exchange(ctx context.Context, request wire, isRefusal func(answer) bool) (answer, error) {
	key, err := s.readKey()
	if err != nil {
		return answer{}, err
	}
	for attempt := 1; ; attempt++ {
		var connected atomic.Bool
		trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
		a, err := s.send(httptrace.WithClientTrace(ctx, trace), key, request)
		transient := isDropped(err, connected.Load()) || err == nil && a.isTransient() && !isRefusal(a)
		attempts := maxAttempts
		wait, told := a.wait(time.Now())
		if !told {
			if wait = backoff(attempt); a.code() == http.StatusTooManyRequests {
				attempts = maxLimitedAttempts
			}
		}
		if !transient || attempt >= attempts || !mayWait(ctx, wait) {
			if err != nil {
				return answer{}, s.unreachable(err)
			}
			return a, nil
		}
		if err := s.sleep(ctx, wait); err != nil {
			return answer{}, err
		}
	}
}

func backoff(attempt int) time.Duration {
	wait := min(firstBackoff<<(attempt-1), maxBackoff)
	return wait - rand.N(wait/4)
}

// mayWait refuses a wait that would outlast ctx, so that the caller learns the real cause.
func mayWait(ctx context.Context, wait time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	return ctx.Err() == nil && wait <= maxRetryWait && (!bounded || time.Until(deadline) > wait)
}

// isDropped reports whether the service was there, and broke off. HTTP/2 has errors of its own for that,
// which net/http does not export.
func isDropped(err error, connected bool) bool {
	return connected && err != nil && !os.IsTimeout(err) || errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET)
}

// isTransient reports whether another attempt may go better.
func (a answer) isTransient() bool {
	if should, err := strconv.ParseBool(a.header.Get("X-Should-Retry")); err == nil {
		return should && a.failed()
	}
	switch code := a.code(); code {
	case http.StatusRequestTimeout, http.StatusConflict:
		return true
	case http.StatusTooManyRequests:
		// OpenAI reports an empty account so too, and Google a day's quota.
		return !regexp.MustCompile(`"insufficient_quota"|"quotaId":\s*"[^"]*PerDay`).Match(a.body)
	default:
		return code/100 == 5
	}
}

// wait returns the time that the service names: in a header, or as Google does in the body.
func (a answer) wait(now time.Time) (time.Duration, bool) {
	if wait, ok := span(a.header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait, true
	}
	if wait, ok := retryAfter(a.header, now); ok || !a.failed() {
		return wait, ok
	}
	if found := regexp.MustCompile(`"retryDelay":\s*"([0-9.]+)s"`).FindSubmatch(a.body); found != nil {
		return span(string(found[1]), time.Second)
	}
	return 0, false
}

func span(number string, unit time.Duration) (time.Duration, bool) {
	const longest = 1e9 // seconds that still fit a Duration
	if n, err := strconv.ParseFloat(number, 64); err == nil && n >= 0 {
		return time.Duration(min(n, longest) * float64(unit)), true
	}
	return 0, false
}

// retryAfter reads the header as seconds or as a date.
func retryAfter(h http.Header, now time.Time) (time.Duration, bool) {
	value := h.Get("Retry-After")
	if wait, ok := span(value, time.Second); ok {
		return wait, true
	}
	date, err := http.ParseTime(value)
	if err != nil {
		return 0, false
	}
	// The service's own clock is the one that the date refers to.
	if sent, err := http.ParseTime(h.Get("Date")); err == nil {
		now = sent
	}
	return max(date.Sub(now), 0), true
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
