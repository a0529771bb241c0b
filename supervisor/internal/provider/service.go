package provider

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

const (
	maxResponseBytes = 8 << 20
	// maxAnswerTime bounds one request, or one Codex process.
	maxAnswerTime = 10 * time.Minute
)

// service is a JSON endpoint.
type service struct {
	endpoint
	keyName, keySetting string
	vault               *credential.Vault
	client              *http.Client
	// sign adds the service's headers. The key may be empty.
	sign func(h http.Header, key string)
	// sleep waits between attempts.
	sleep func(context.Context, time.Duration) error
}

func newService(at endpoint, keyName, keySetting string, vault *credential.Vault) *service {
	if at.key != nil {
		vault.Reserve(*at.key)
	}
	return &service{
		endpoint: at, keyName: keyName, keySetting: keySetting, vault: vault, sign: bearer, sleep: sleep,
		client: &http.Client{
			Timeout:       maxAnswerTime,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

func bearer(h http.Header, key string) {
	if key != "" {
		h.Set("Authorization", "Bearer "+key)
	}
}

func (s *service) ready() error {
	_, err := s.readKey()
	return err
}

// readKey returns "" when the service goes without one.
func (s *service) readKey() (string, error) {
	switch {
	case s.key == nil:
		return "", nil
	case s.key.Env == "" || s.vault.HasVariable(s.key.Env):
		return s.vault.Key(s.keyName, *s.key)
	case s.keyOptional:
		return "", nil
	}
	return "", fault.Errorf(fault.CredentialUnavailable, "The %s is missing: the variable %s is not set.", s.keyName, s.key.Env).
		WithHint("Set it, or name another with %s. Under an MCP client, add it to the server's env.", s.keySetting)
}

// answer is a service's HTTP response.
type answer struct {
	status int
	header http.Header
	body   []byte
}

// lateError is how gateways report a failure that comes after their headers, under status 200.
func (a answer) lateError() any {
	var outcome struct{ Error any }
	_ = json.Unmarshal(a.body, &outcome)
	return outcome.Error
}

func (a answer) failed() bool { return a.status/100 != 2 || a.lateError() != nil }

// code is the status, or the one that a late error stands for.
func (a answer) code() int {
	if a.status/100 != 2 {
		return a.status
	}
	late, _ := a.lateError().(object)
	if code, ok := late["code"].(float64); ok {
		return int(code)
	}
	if late["code"] == "server_error" || late["type"] == "overloaded_error" {
		return http.StatusServiceUnavailable
	}
	return a.status
}

// post sends a request, whose texts are redacted already, and decodes a successful answer into out.
func (s *service) post(ctx context.Context, request, out any) error {
	a, err := s.exchange(ctx, wire{url: s.url, body: encode(request)}, answer.overflows)
	switch {
	case err != nil:
		return err
	case a.failed():
		return s.rejected(a)
	}
	return s.decode(a, out)
}

// send makes one attempt.
func (s *service) send(ctx context.Context, key string, w wire) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url.String(), bytes.NewReader(w.body))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "tabrein")
	if w.keyHeader {
		request.Header.Set("Api-Key", key)
	} else {
		s.sign(request.Header, key)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	return answer{response.StatusCode, response.Header, body}, err
}

func (s *service) unreachable(err error) error {
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err // the outer one repeats the whole address
	}
	return failed("No answer came from %s: %s.", s.origin, quote(s.vault, s.hideTokens(err.Error()))).
		WithHint("Check that the service is running, the network, and %s.", s.setting)
}

func (s *service) decode(a answer, out any) error {
	if len(a.body) > maxResponseBytes {
		return failed("The answer from %s is larger than %d MiB.", s.origin, maxResponseBytes>>20).WithHint("Check %s.", s.setting)
	}
	if json.Unmarshal(a.body, out) != nil {
		return s.malformed()
	}
	return nil
}

func (s *service) malformed() error {
	return failed("The answer from %s is not in the expected format.", s.origin).
		WithHint("Check that %s is the address of this kind of service.", s.setting)
}

// reason is a failure's status, and the service's words for it.
func (s *service) reason(a answer) string {
	why := quote(s.vault, s.hideTokens(complaint(a.body)))
	switch {
	case a.code() == http.StatusUnauthorized:
		// Services repeat parts of a wrong key, which the vault would not know.
		why = "the key is missing or wrong"
	case a.status/100 == 3:
		why = "redirects are not followed"
	}
	return fmt.Sprintf("HTTP %d: %s", a.code(), cmp.Or(why, http.StatusText(a.code()), "no reason given"))
}

func (s *service) rejected(a answer) *fault.Error {
	err, hint := failed("%s answered %s.", s.origin, s.reason(a)), "Check that the model exists, takes tools and suits the options given."
	switch code := a.code(); {
	case code == http.StatusUnauthorized:
		hint = fmt.Sprintf("Check the %s (%s).", s.keyName, s.keySetting)
	case a.overflows():
		return contextFull(err)
	case code == http.StatusForbidden:
		hint = "Check that the key may use this model."
	case code == http.StatusNotFound:
		hint = fmt.Sprintf("Check the model's name and %s.", s.setting)
	case code == http.StatusTooManyRequests, code == http.StatusPaymentRequired:
		hint = "Try again later, or check the account's limits and credit."
	case code/100 == 3:
		hint = fmt.Sprintf("Give the final address as %s.", s.setting)
	case code/100 == 5:
		hint = "Try again later."
	}
	if wait, ok := a.wait(time.Now()); ok && wait >= time.Second {
		hint = fmt.Sprintf("It asks for a wait of %s. %s", wait.Round(time.Second), hint)
	}
	return err.WithHint("%s", hint)
}

// complaint finds the message in the error bodies that services use. A page of HTML has none.
func complaint(body []byte) string {
	var value any
	if json.Unmarshal(body, &value) != nil && !bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) {
		return string(body)
	}
	for {
		switch v := value.(type) {
		case string:
			return v
		case object:
			// OpenRouter's own message says only that another service failed.
			if metadata, _ := v["metadata"].(object); metadata["raw"] != nil {
				raw, isText := metadata["raw"].(string)
				if !isText {
					raw = string(encode(metadata["raw"]))
				}
				delete(v, "metadata")
				return complaint(encode(v)) + ": " + complaint([]byte(raw))
			}
			value = nil
			for _, key := range []string{"error", "detail", "msg", "message"} {
				if v[key] != nil {
					value = v[key]
				}
			}
		case []any:
			if len(v) == 0 {
				return ""
			}
			value = v[0]
		default:
			return ""
		}
	}
}
