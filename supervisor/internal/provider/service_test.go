package provider

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/standin"
	"github.com/tabrein/tabrein/supervisor/internal/config"
)

// waits records the client's waits in place of sleeping.
func (r *rig) waits() *[]time.Duration {
	var waits []time.Duration
	record := func(_ context.Context, d time.Duration) error {
		waits = append(waits, d)
		return nil
	}
	switch b := r.backend.(type) {
	case *remote:
		b.sleep = record
	case *codex:
		b.sleep = record
	}
	return &waits
}

// behind puts a handler in front of the stand-in, to which next leads.
func (r *rig) behind(handle func(w http.ResponseWriter, request *http.Request, next http.Handler)) *rig {
	next := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: must(url.Parse(r.server.Endpoint)).Host})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { handle(w, request, next) }))
	r.t.Cleanup(front.Close)
	return r.with(func(p *config.Provider) { p.Endpoint, p.MaxOutputTokens = front.URL, 100 })
}

func TestPassingFailuresAreRetriedAFewTimes(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		r := start(t, kind, standin.Reply{Status: 429, RetryAfter: "7"}, standin.Reply{Status: 529}, standin.Reply{Text: "ok"},
			standin.Reply{Status: 503, Text: "busy"})
		waits := r.waits()
		if got, err := r.try(); err != nil || got.Message.Text != "ok" {
			t.Fatalf("got %+v, %v", got, err)
		}
		if w := *waits; kind != Codex && (len(w) != 2 || w[0] != 7*time.Second || w[1] < time.Second || w[1] > 2*time.Second) {
			t.Errorf("waited %v", w)
		}
		_, err := r.try()
		wantError(t, err, fault.ProviderFailed, "503", "busy")
		if len(r.seen) != 3+maxAttempts {
			t.Errorf("%d requests", len(r.seen))
		}
	})
}

func TestLastingFailuresAreNotRetried(t *testing.T) {
	t.Parallel()
	for want, reply := range map[string]standin.Reply{
		"no such model":  {Status: 404, Text: "no such model"},
		"key is missing": {Status: 401, Text: "Incorrect key: sk-sta***r8Tv"},
		"wait of 1h0m0s": {Status: 429, RetryAfter: "3600"},
		"wait of 59s":    {Status: 503, RetryAfter: "59"}, // longer than the time left
		"credit":         {Status: 429, Raw: `{"error":{"code":"insufficient_quota"}}`},
		"a day's":        {Status: 429, Raw: `[{"error":{"message":"a day's","details":[{"violations":[{"quotaId": "RequestsPerDay"}]}]}}]`},
		"told not to":    {Status: 500, Text: "told not to", Header: http.Header{"X-Should-Retry": {"false"}}},
		"returned error: no such role": {Status: 400,
			Raw: `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"message\":\"no such role\"}"}}}`},
		"400: Bad Request": {Status: 400, Raw: "<html>r8Tv</html>"},
		"400: in a list":   {Status: 400, Raw: `[{"error":{"message":"in a list"}}]`},
		"xxx…":             {Status: 400, Text: strings.Repeat("x", 5000)},
		"larger than 8":    {Raw: strings.Repeat(" ", maxResponseBytes+1)},
	} {
		r := start(t, OpenAICompatible, reply)
		ctx, cancel := context.WithTimeout(t.Context(), 58*time.Second)
		_, err := r.Complete(ctx, Request{})
		cancel()
		wantError(t, err, fault.ProviderFailed, want)
		if len(r.seen) != 1 || strings.Contains(err.Error(), "r8Tv") || len(err.Error()) > 600 {
			t.Errorf("%d requests, and %v", len(r.seen), err)
		}
	}
}

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	now := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	at := func(d time.Duration) string { return now.Add(d).Format(http.TimeFormat) }
	for _, c := range []struct{ value, date, want string }{
		{"0", "", "0s true"}, {"1.5", "", "1.5s true"}, {"1e30", "", "277777h46m40s true"},
		{at(9 * time.Second), "", "9s true"}, {at(-time.Hour), "", "0s true"}, {at(time.Hour + time.Second), at(time.Hour), "1s true"},
		{"", "", "0s false"}, {"-1", "", "0s false"}, {"NaN", "", "0s false"}, {"soon", "", "0s false"},
	} {
		if got := fmt.Sprint(retryAfter(http.Header{"Retry-After": {c.value}, "Date": {c.date}}, now)); got != c.want {
			t.Errorf("%q: got %s, want %s", c.value, got, c.want)
		}
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	r := start(t, Anthropic, standin.Reply{Text: "ok"})
	r.behind(func(w http.ResponseWriter, request *http.Request, _ http.Handler) {
		http.Redirect(w, request, r.server.Endpoint+request.URL.Path, http.StatusTemporaryRedirect)
	})
	_, err := r.try()
	wantError(t, err, fault.ProviderFailed, "redirects are not followed")
	if len(r.seen) != 0 {
		t.Error("the key went along")
	}
	r.backend.(*remote).client.CheckRedirect = nil
	if _, err := r.try(); err != nil {
		t.Errorf("the control failed: %v", err)
	}
}

func TestADroppedConnectionIsRetriedAndAnErrorNamesOnlyTheOrigin(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	r := start(t, Ollama, standin.Reply{Text: "ok"}).behind(func(w http.ResponseWriter, request *http.Request, next http.Handler) {
		if requests.Add(1) != 2 {
			_, _ = io.Copy(io.Discard, request.Body)
			panic(http.ErrAbortHandler)
		}
		next.ServeHTTP(w, request)
	})
	r.waits()
	if _, err := r.try(); err != nil {
		t.Fatal(err)
	}
	_, err := r.try()
	wantError(t, err, fault.ProviderFailed, "No answer came from "+r.settings.Endpoint+":")
	if strings.Contains(err.Error(), "/api") {
		t.Error(err)
	}
}

func TestAServiceThatKnowsOnlyMaxTokensGetsThat(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	r := start(t, OpenAICompatible).behind(func(w http.ResponseWriter, request *http.Request, _ http.Handler) {
		requests.Add(1)
		body := string(must(io.ReadAll(request.Body)))
		if !strings.Contains(body, `"max_tokens":100`) || strings.Contains(body, "max_completion") {
			http.Error(w, `{"message":"extra_forbidden: max_completion_tokens"}`, http.StatusUnprocessableEntity)
			return
		}
		fmt.Fprint(w, `{"choices":[{"message":{"content":[{"type":"text","text":"ok"}],`+
			`"tool_calls":[{"function":{"name":"f","arguments":{"a":1}}}]}}]}`)
	})
	for range 2 {
		got, err := r.try()
		if err != nil || got.Message.Text != "ok" || got.Message.Calls[0].Arguments != `{"a":1}` || got.Message.Calls[0].ID == "" ||
			got.Usage != (Usage{}) {
			t.Fatalf("got %+v, %v", got, err)
		}
	}
	if requests.Load() != 3 {
		t.Errorf("%d requests", requests.Load())
	}
}

func TestACallsSignatureGoesBackToItsService(t *testing.T) {
	t.Parallel()
	const extra = `"extra_content":{"google":{"thought_signature":"c2ln"}}`
	bodies := make(chan string, 2)
	r := start(t, OpenAICompatible).behind(func(w http.ResponseWriter, request *http.Request, _ http.Handler) {
		bodies <- string(must(io.ReadAll(request.Body)))
		fmt.Fprint(w, `{"choices":[{"message":{"tool_calls":[{"id":"same",`+extra+`,"function":{"name":"f","arguments":"{}"}}]}}]}`)
	})
	first := must(r.try()).Message
	second := must(r.Complete(t.Context(), Request{Messages: []Message{user("Go"), first}})).Message
	if <-bodies; !strings.Contains(<-bodies, extra) || second.Calls[0].ID == first.Calls[0].ID {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestAModelThatNeedsTheResponsesAPIGetsIt(t *testing.T) {
	t.Parallel()
	var refusals atomic.Int32
	r := start(t, "openai-responses", standin.Reply{Text: "ok"}).behind(func(w http.ResponseWriter, request *http.Request, next http.Handler) {
		if request.URL.Path != "/v1/chat/completions" {
			next.ServeHTTP(w, request)
			return
		}
		refusals.Add(1)
		http.Error(w, `{"error":{"message":"To use function tools, use /v1/responses."}}`, http.StatusBadRequest)
	})
	r.say(user("Go"))
	r.say(user("Go"))
	if refusals.Load() != 1 || !strings.Contains(r.server.Bodies()[0], `"store":false`) {
		t.Errorf("%d refusals, then %s", refusals.Load(), r.server.Bodies())
	}
}

func TestAnErrorDoesNotRepeatATokenInTheEndpoint(t *testing.T) {
	t.Parallel()
	r := start(t, Ollama, standin.Reply{Status: 404, Text: "no /api/chat?api-version=2024-10-21&key=to%2Fken-12345 for to/ken-12345"})
	_, err := r.with(func(p *config.Provider) { p.Endpoint += "?api-version=2024-10-21&key=to%2Fken-12345" }).try()
	wantError(t, err, fault.ProviderFailed, "api-version=2024-10-21&key=«endpoint» for «endpoint».")
}

func TestAnErrorHidesAKeyInTheEndpointsPath(t *testing.T) {
	at, err := locate(Anthropic, "--endpoint", "https://g.test/k7Qm2xVb9LpT4wZc/v1", nil)
	if got := at.hideTokens("Cannot POST /k7Qm2xVb9LpT4wZc/v1/messages"); err != nil || got != "Cannot POST /«endpoint»/v1/messages" {
		t.Error(got, err)
	}
}

func TestAModelWithoutReasoningIsNotAskedForIt(t *testing.T) {
	t.Parallel()
	r := start(t, "openai-responses", standin.Reply{Status: 400, Text: "Encrypted content is not supported with this model."},
		standin.Reply{Text: "ok"})
	must(r.try())
	must(r.try())
	if bodies := r.server.Bodies(); len(bodies) != 3 || !strings.Contains(bodies[0], `"include"`) ||
		strings.Contains(bodies[1]+bodies[2], `"include"`) {
		t.Error(bodies)
	}
}

func TestEachWayOfNamingAWaitIsHeeded(t *testing.T) {
	t.Parallel()
	for want, reply := range map[time.Duration]standin.Reply{
		45800 * time.Millisecond: {Status: 429,
			Raw: `[{"error":{"details":[{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay": "45.8s"}]}}]`},
		250 * time.Millisecond: {Status: 409, RetryAfter: "9", Header: http.Header{"Retry-After-Ms": {"250"}}},
		3 * time.Second:        {Status: 408, RetryAfter: "3"},
		4 * time.Second:        {Status: 400, RetryAfter: "4", Header: http.Header{"X-Should-Retry": {"true"}}},
		5 * time.Second:        {RetryAfter: "5", Raw: `{"error":{"code":502,"message":"upstream died"}}`},
	} {
		r := start(t, OpenAICompatible, reply, standin.Reply{Text: "ok"})
		waits := r.waits()
		if _, err := r.try(); err != nil || len(*waits) != 1 || (*waits)[0] != want {
			t.Errorf("waited %v and not %v: %v", *waits, want, err)
		}
	}
}

func TestARateLimitThatNamesNoWaitIsGivenAMinute(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		r := start(t, kind, standin.Reply{Status: 429})
		waits := r.waits()
		_, err := r.try()
		wantError(t, err, fault.ProviderFailed, "429")
		var total time.Duration
		for _, wait := range *waits {
			total += wait
		}
		if total < time.Minute || total > 2*time.Minute {
			t.Errorf("waited %v", *waits)
		}
	})
}

func TestAnHTTP2StreamThatIsResetInMidAnswerIsRetried(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		fmt.Fprint(w, `{"choices":[{"message":`)
		if w.(http.Flusher).Flush(); requests.Add(1) == 1 {
			panic(http.ErrAbortHandler)
		}
		fmt.Fprintf(w, `{"content":%q}}]}`, request.Proto)
	}))
	front.EnableHTTP2 = true
	front.StartTLS()
	defer front.Close()
	r := start(t, OpenAICompatible).with(func(p *config.Provider) { p.Endpoint = front.URL })
	r.backend.(*remote).client.Transport = front.Client().Transport
	r.waits()
	if got, err := r.try(); err != nil || got.Message.Text != "HTTP/2.0" {
		t.Errorf("got %+v, %v", got, err)
	}
}
