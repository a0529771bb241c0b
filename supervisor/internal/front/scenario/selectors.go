package scenario

import (
	"fmt"

	"github.com/tabrein/tabrein/internal/selector"
)

// checkSelectors judges those of a step and of its checks. It returns, with an error, the pointer to its cause.
func checkSelectors(value any) (string, error) {
	switch v := value.(type) {
	case []any:
		for i, item := range v {
			if pointer, err := checkSelectors(item); err != nil {
				return fmt.Sprint("/", i, pointer), err
			}
		}
	case map[string]any:
		if text, _ := v["selector"].(string); text != "" {
			if err := selector.Check(text); err != nil {
				return "/selector", invalid("selector %.80q is not valid: %v.", text, err).
					WithHint("Give CSS, or start it with aria/, text/, xpath/ or pierce/. To name a control by its words, use target.")
			}
		}
		for _, key := range []string{"expect", "checks"} {
			if pointer, err := checkSelectors(v[key]); err != nil {
				return "/" + key + pointer, err
			}
		}
	}
	return "", nil
}
