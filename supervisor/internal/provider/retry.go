package provider

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"syscall"
	"time"
)

const (
	maxAttempts = 4
	// firstBackoff doubles after each attempt, unless the service names a time.
	firstBackoff = time.Second
	// maxRetryWait is the longest Retry-After that is waited for. A longer one fails at once.
	maxRetryWait = time.Minute
)

// exchange sends a request until its answer is final. Asking a model changes nothing, so it may be repeated.
func (s *service) exchange(ctx context.Context, request any) (answer, error) {
	key, err := s.readKey()
	if err != nil {
		return answer{}, err
	}
	body := encode(request)
	for attempt := 1; ; attempt++ {
		a, err := s.send(ctx, key, body)
		wait, told := retryAfter(a.header, time.Now())
		if !told {
			wait = backoff(attempt)
		}
		if !isTransient(a, err) || !mayRetry(ctx, attempt, wait) {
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
	wait := firstBackoff << (attempt - 1)
	return wait - rand.N(wait/4)
}

// mayRetry refuses a wait that would outlast ctx, so that the caller learns the real cause.
func mayRetry(ctx context.Context, attempt int, wait time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	return attempt < maxAttempts && wait <= maxRetryWait && (!bounded || time.Until(deadline) > wait)
}

// isTransient reports whether another attempt may go better.
func isTransient(a answer, err error) bool {
	if err != nil {
		return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) ||
			errors.Is(err, syscall.EPIPE)
	}
	// OpenAI reports an empty account as 429 too.
	return a.status/100 == 5 || a.status == http.StatusTooManyRequests && !bytes.Contains(a.body, []byte(`"insufficient_quota"`))
}

// retryAfter reads the header as seconds or as a date.
func retryAfter(h http.Header, now time.Time) (time.Duration, bool) {
	value := h.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		const longest = 1e9 // seconds that still fit a Duration
		return time.Duration(min(seconds, longest) * float64(time.Second)), true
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
