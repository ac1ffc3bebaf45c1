# Fills Go's build cache from go.mod alone, by testing a package that imports the module's direct dependencies.
export GOPROXY=off
[ -d ~/go/pkg/mod/cache/download/golang.org/toolchain ] && export GOTOOLCHAIN=auto
folder=$(mktemp -d ./warm-up.XXXXXX) || exit
trap 'rm -rf "$folder"' EXIT
patterns=$(go list -m -e -f '{{if not (or .Main .Indirect)}}{{.Path}}/...{{end}}' $(go mod edit -json | sed -n 's/^\t*"Path": "\(.*\)",*$/\1/p'))
usual='encoding/json log/slog net/http/httptest os/exec os/signal regexp text/tabwriter text/template'
compile() {
  {
    echo 'package warmup'
    echo 'import "testing"'
    # The limit keeps a dependency with thousands of packages from taking longer than it saves.
    go list -e -f '{{if and .GoFiles (not .Error) (not .DepsErrors) (ne .Name "main")}}{{.ImportPath}}{{end}}' "$@" |
      grep -Ev '(^|/)(internal|examples?)(/|$)' | head -n 300 | sed 's/.*/import _ "&"/'
    echo 'func TestNothing(t *testing.T) {}'
  } >"$folder/warm_test.go"
  go test -exec true "$folder"
}
# The standard library is the same for every go.mod, so a project compiles it once.
(export GOCACHE="$CUTPOINT_GO_STANDARD" && compile $usual)
mkdir -p "$GOCACHE" && cp -R "$CUTPOINT_GO_STANDARD/." "$GOCACHE"
compile $usual $patterns
