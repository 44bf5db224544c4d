# Real regressions in public repositories, for `make score`. docs/evidence-investigator.md says how
# to add one. `cites_any` is model-labelled, from the fix.
#
# Each traceback is credited to its `source`, and cut down to its error and its frames, with
# neutral folder names. `rerun` marks one that was printed again by running the source's example
# or test on the revision.

# The rules or weights were fitted on these projects, so a score on them shows only the fit.
tuned_on:
  - andialbrecht/sqlparse
  - benoitc/gunicorn
  - go-chi/chi
  - homeport/dyff
  - jhy/jsoup
  - markedjs/marked
  - marshmallow-code/marshmallow
  - npm/node-semver
  - pallets/click
  - pallets/jinja
  - python-poetry/tomlkit
  - rack/rack
  - ruby-grape/grape
  - ruby-i18n/i18n
  - samber/slog-echo
  - Shopify/liquid
  - yuin/goldmark

# These measured release 0.1.0, and their results are known, so they are not unseen either.
scored_before:
  - arrow-py/arrow
  - expr-lang/expr
  - expressjs/express
  - google/gson
  - jpadilla/pyjwt
  - postcss/postcss
  - python-jsonschema/jsonschema
  - Python-Markdown/markdown
  - ruby/csv
  - stleary/JSON-java

incidents:
  - name: click-pager-bytes
    repository: pallets/click
    before: "8.3.3"
    revision: "8.4.0"
    fix: "a2ac5839f29f"
    cites_any:
      - src/click/_termui_impl.py
    source: https://github.com/pallets/click/commit/a2ac5839
    rerun: true
    traceback: |
      Traceback (most recent call last):
        File "/venv/site-packages/click/termui.py", line 348, in echo_via_pager
      TypeError: a bytes-like object is required, not 'str'

  - name: click-pager-closes
    repository: pallets/click
    before: "8.3.3"
    revision: "8.4.0"
    fix: "becbde5cf416"
    cites_any:
      - src/click/_termui_impl.py
    source: https://github.com/pallets/click/commit/becbde5c
    rerun: true
    traceback: |
      Traceback (most recent call last):
        File "/venv/site-packages/click/testing.py", line 676, in invoke
      ValueError: I/O operation on closed file.

  - name: dyff-exit-code
    repository: homeport/dyff
    before: "v1.9.4"
    revision: "v1.10.0"
    fix: "b1ec0fc7cecc"
    cites_any:
      - cmd/dyff/main.go
      - internal/cmd/exitcode.go
      - internal/cmd/root.go
    source: https://github.com/homeport/dyff/issues/448
    traceback: |
      panic: runtime error: invalid memory address or nil pointer dereference
      goroutine 1 [running]:
      main.main()
          github.com/homeport/dyff@v1.10.0/cmd/dyff/main.go:47 +0x1c9

  - name: grape-inspect
    repository: ruby-grape/grape
    before: "v2.0.0"
    revision: "v2.1.3"
    fix: "1cf4a801efc2"
    cites_any:
      - lib/grape/endpoint.rb
    source: https://github.com/ruby-grape/grape/issues/2491
    traceback: |
      NoMethodError: undefined method `[]' for nil
        /app/gems/grape-2.1.3/lib/grape/dsl/inside_route.rb:423:in `route'
        /app/gems/grape-2.1.3/lib/grape/endpoint.rb:409:in `inspect'
        /app/gems/activesupport-7.2.1/lib/active_support/ordered_options.rb:69:in `inspect'

  - name: gunicorn-keepalive
    repository: benoitc/gunicorn
    before: "20.1.0"
    revision: "21.0.1"
    fix: "86d85cb3699c"
    cites_any:
      - gunicorn/workers/gthread.py
    source: https://github.com/benoitc/gunicorn/issues/3026
    traceback: |
      Traceback (most recent call last):
        File "/venv/site-packages/gunicorn/arbiter.py", line 609, in spawn_worker
        File "/venv/site-packages/gunicorn/workers/gthread.py", line 95, in init_process
        File "/venv/site-packages/gunicorn/workers/base.py", line 142, in init_process
        File "/venv/site-packages/gunicorn/workers/gthread.py", line 232, in run
        File "/venv/site-packages/gunicorn/workers/gthread.py", line 176, in murder_keepalived
        File "/usr/local/lib/python3.11/selectors.py", line 366, in unregister
      ValueError: Invalid file descriptor: -1

  - name: i18n-fiber-storage
    repository: ruby-i18n/i18n
    before: "v1.14.8"
    revision: "v1.15.0"
    fix: "e4c806e513bf"
    cites_any:
      - lib/i18n.rb
      - lib/i18n/backend/fallbacks.rb
      - lib/i18n/middleware.rb
    source: https://github.com/ruby-i18n/i18n/issues/735
    traceback: |
      NoMethodError: undefined method `[]' for Fiber:Class
        ./bundle/ruby/3.1.0/gems/i18n-1.15.0/lib/i18n.rb:58:in `config'
        ./bundle/ruby/3.1.0/gems/i18n-1.15.0/lib/i18n.rb:88:in `load_path'

  - name: jsoup-empty-stack
    repository: jhy/jsoup
    before: "jsoup-1.13.1"
    revision: "jsoup-1.14.1"
    fix: "26d3c14ec3f0"
    cites_any:
      - src/main/java/org/jsoup/parser/HtmlTreeBuilderState.java
      - src/main/java/org/jsoup/parser/TreeBuilder.java
    source: https://github.com/jhy/jsoup/issues/1603
    traceback: |
      java.lang.NullPointerException: Cannot invoke "org.jsoup.nodes.Element.normalName()" because the return value of "org.jsoup.parser.HtmlTreeBuilder.currentElement()" is null
          at org.jsoup.parser.HtmlTreeBuilderState$9.process(HtmlTreeBuilderState.java:984)
          at org.jsoup.parser.HtmlTreeBuilder.process(HtmlTreeBuilder.java:154)
          at org.jsoup.parser.HtmlTreeBuilderState$13.anythingElse(HtmlTreeBuilderState.java:1186)
          at org.jsoup.parser.HtmlTreeBuilderState$13.process(HtmlTreeBuilderState.java:1169)
          at org.jsoup.parser.HtmlTreeBuilder.process(HtmlTreeBuilder.java:149)
          at org.jsoup.parser.TreeBuilder.runParser(TreeBuilder.java:76)
          at org.jsoup.parser.HtmlTreeBuilder.parseFragment(HtmlTreeBuilder.java:133)
          at org.jsoup.parser.Parser.parseFragmentInput(Parser.java:53)
          at org.jsoup.nodes.Element.append(Element.java:679)
          at org.jsoup.nodes.Element.html(Element.java:1620)

  - name: jsoup-mark-invalid
    repository: jhy/jsoup
    before: "jsoup-1.12.1"
    revision: "jsoup-1.12.2"
    fix: "62c0595813b8"
    cites_any:
      - src/main/java/org/jsoup/parser/CharacterReader.java
      - src/main/java/org/jsoup/parser/Token.java
    source: https://github.com/jhy/jsoup/issues/1324
    traceback: |
      java.io.IOException: Mark invalid
          at org.jsoup.parser.CharacterReader.rewindToMark(CharacterReader.java:148)
          at org.jsoup.parser.Tokeniser.consumeCharacterReference(Tokeniser.java:192)
          at org.jsoup.parser.TokeniserState$38.read(TokeniserState.java:759)
          at org.jsoup.parser.Tokeniser.read(Tokeniser.java:59)
          at org.jsoup.parser.TreeBuilder.runParser(TreeBuilder.java:55)
          at org.jsoup.parser.TreeBuilder.parse(TreeBuilder.java:47)
          at org.jsoup.parser.Parser.parseInput(Parser.java:35)
          at org.jsoup.helper.DataUtil.parseInputStream(DataUtil.java:170)
          at org.jsoup.helper.DataUtil.load(DataUtil.java:66)
          at org.jsoup.Jsoup.parse(Jsoup.java:118)

  - name: jsoup-no-parent
    repository: jhy/jsoup
    before: "jsoup-1.12.1"
    revision: "jsoup-1.13.1"
    fix: "77fcaf4dcdc8"
    cites_any:
      - src/main/java/org/jsoup/nodes/Element.java
    source: https://github.com/jhy/jsoup/issues/1350
    traceback: |
      java.lang.NullPointerException
          at org.jsoup.nodes.Element.isInlineable(Element.java:1619)
          at org.jsoup.nodes.Element.outerHtmlHead(Element.java:1479)
          at org.jsoup.nodes.Node$OuterHtmlVisitor.head(Node.java:740)
          at org.jsoup.select.NodeTraversor.traverse(NodeTraversor.java:25)
          at org.jsoup.nodes.Node.outerHtml(Node.java:606)
          at org.jsoup.nodes.Node.outerHtml(Node.java:601)
          at org.jsoup.nodes.Node.toString(Node.java:635)

  - name: jsoup-null-attributes
    repository: jhy/jsoup
    before: "jsoup-1.12.2"
    revision: "jsoup-1.13.1"
    fix: "6e3c98c4a578"
    cites_any:
      - src/main/java/org/jsoup/parser/HtmlTreeBuilderState.java
      - src/main/java/org/jsoup/parser/Token.java
    source: https://github.com/jhy/jsoup/issues/1404
    traceback: |
      java.lang.NullPointerException
          at org.jsoup.parser.HtmlTreeBuilderState$7.inBodyStartTag(HtmlTreeBuilderState.java:454)
          at org.jsoup.parser.HtmlTreeBuilderState$7.process(HtmlTreeBuilderState.java:282)
          at org.jsoup.parser.HtmlTreeBuilder.process(HtmlTreeBuilder.java:136)
          at org.jsoup.parser.TreeBuilder.runParser(TreeBuilder.java:66)
          at org.jsoup.parser.HtmlTreeBuilder.parseFragment(HtmlTreeBuilder.java:126)
          at org.jsoup.parser.Parser.parseFragment(Parser.java:122)
          at org.jsoup.parser.Parser.parseBodyFragment(Parser.java:166)
          at org.jsoup.Jsoup.parseBodyFragment(Jsoup.java:160)

  - name: jsoup-null-token
    repository: jhy/jsoup
    before: "jsoup-1.16.2"
    revision: "jsoup-1.17.1"
    fix: "daef8bb412db"
    cites_any:
      - src/main/java/org/jsoup/parser/TreeBuilder.java
    source: https://github.com/jhy/jsoup/issues/2068
    traceback: |
      java.lang.NullPointerException: Cannot invoke "org.jsoup.parser.Token.startPos()" because "token" is null
          at org.jsoup.parser.TreeBuilder.trackNodePosition(TreeBuilder.java:253)

  - name: marked-optional-chaining
    repository: markedjs/marked
    before: "v2.0.7"
    revision: "v2.1.0"
    fix: "af14068b9961"
    cites_any:
      - src/marked.js
      - src/Lexer.js
      - src/Parser.js
    source: https://github.com/markedjs/marked/issues/2107
    traceback: |
      /app/node_modules/marked/src/marked.js:158
                const prevRenderer = extensions.renderers?.[ext.name];
                                                          ^

      SyntaxError: Unexpected token '.'
          at new Script (vm.js:88:7)
          at createScript (vm.js:261:10)

  - name: marshmallow-deep-copy
    repository: marshmallow-code/marshmallow
    before: "3.0.3"
    revision: "3.0.4"
    fix: "29265fc4831a"
    cites_any:
      - src/marshmallow/fields.py
    source: https://github.com/marshmallow-code/marshmallow/commit/29265fc4
    rerun: true
    traceback: |
      Traceback (most recent call last):
        File "/venv/site-packages/marshmallow/schema.py", line 533, in dump
        File "/venv/site-packages/marshmallow/schema.py", line 497, in _serialize
        File "/venv/site-packages/marshmallow/fields.py", line 307, in serialize
        File "/venv/site-packages/marshmallow/fields.py", line 518, in _serialize
        File "/venv/site-packages/marshmallow/fields.py", line 471, in schema
      NotImplementedError

  - name: marshmallow-field-named-parent
    repository: marshmallow-code/marshmallow
    before: "3.11.1"
    revision: "3.12.0"
    fix: "dbfc7476e06a"
    cites_any:
      - src/marshmallow/fields.py
    source: https://github.com/marshmallow-code/marshmallow/issues/1808
    rerun: true
    traceback: |
      Traceback (most recent call last):
        File "/venv/site-packages/marshmallow/schema.py", line 392, in __init__
        File "/venv/site-packages/marshmallow/schema.py", line 971, in _init_fields
        File "/venv/site-packages/marshmallow/schema.py", line 1030, in _bind_field
        File "/venv/site-packages/marshmallow/fields.py", line 1201, in _bind_to_schema
      AttributeError: 'NoneType' object has no attribute 'opts'

  - name: marshmallow-nested-datetime
    repository: marshmallow-code/marshmallow
    before: "3.0.0rc8"
    revision: "3.0.0rc9"
    fix: "f7e8062c5855"
    cites_any:
      - src/marshmallow/fields.py
    source: https://github.com/marshmallow-code/marshmallow/issues/1357
    rerun: true
    traceback: |
      Traceback (most recent call last):
        File "/venv/site-packages/marshmallow/schema.py", line 382, in __init__
        File "/venv/site-packages/marshmallow/schema.py", line 923, in _init_fields
        File "/venv/site-packages/marshmallow/schema.py", line 979, in _bind_field
        File "/venv/site-packages/marshmallow/fields.py", line 608, in _bind_to_schema
        File "/venv/site-packages/marshmallow/fields.py", line 1081, in _bind_to_schema
      AttributeError: 'List' object has no attribute 'opts'

  - name: marshmallow-nested-only
    repository: marshmallow-code/marshmallow
    before: "3.0.3"
    revision: "3.0.4"
    fix: "8e4e746f4625"
    cites_any:
      - src/marshmallow/fields.py
    source: https://github.com/marshmallow-code/marshmallow/commit/8e4e746f
    rerun: true
    traceback: |
      Traceback (most recent call last):
        File "/venv/site-packages/marshmallow/schema.py", line 533, in dump
        File "/venv/site-packages/marshmallow/schema.py", line 497, in _serialize
        File "/venv/site-packages/marshmallow/fields.py", line 307, in serialize
        File "/venv/site-packages/marshmallow/fields.py", line 589, in _serialize
        File "/venv/site-packages/marshmallow/fields.py", line 518, in _serialize
        File "/venv/site-packages/marshmallow/fields.py", line 477, in schema
      TypeError: 'NoneType' object is not iterable

  - name: marshmallow-nested-validates
    repository: marshmallow-code/marshmallow
    before: "2.19.5"
    revision: "2.20.0"
    fix: "cf808fc8de9e"
    cites_any:
      - src/marshmallow/schema.py
    source: https://github.com/marshmallow-code/marshmallow/issues/1342
    rerun: true
    traceback: |
      Traceback (most recent call last):
        File "/venv/site-packages/marshmallow/schema.py", line 628, in validate
        File "/venv/site-packages/marshmallow/schema.py", line 664, in _do_load
        File "/venv/site-packages/marshmallow/marshalling.py", line 287, in deserialize
        File "/venv/site-packages/marshmallow/marshalling.py", line 65, in call_and_store
        File "/venv/site-packages/marshmallow/marshalling.py", line 282, in <lambda>
        File "/venv/site-packages/marshmallow/fields.py", line 265, in deserialize
        File "/venv/site-packages/marshmallow/fields.py", line 465, in _deserialize
        File "/venv/site-packages/marshmallow/schema.py", line 588, in load
        File "/venv/site-packages/marshmallow/schema.py", line 674, in _do_load
        File "/venv/site-packages/marshmallow/schema.py", line 894, in _invoke_field_validators
      TypeError: 'NoneType' object is not subscriptable

  - name: rack-forwarded-for
    repository: rack/rack
    before: "2.1.2"
    revision: "2.2.0"
    fix: "21e7aac6b3ae"
    cites_any:
      - lib/rack/request.rb
    source: https://github.com/BetterErrors/better_errors/issues/446
    traceback: |
      NoMethodError (undefined method `reject' for nil:NilClass):
      rack (2.2.0) lib/rack/request.rb:623:in `reject_trusted_ip_addresses'
      rack (2.2.0) lib/rack/request.rb:363:in `ip'
      better_errors (2.5.1) lib/better_errors/middleware.rb:67:in `allow_ip?'

  - name: rack-thin-handler
    repository: rack/rack
    before: "2.1.2"
    revision: "v2.2.1"
    fix: "5c121dd6853f"
    cites_any:
      - lib/rack/handler/thin.rb
    source: https://github.com/rack/rack/issues/1583
    traceback: |
      TypeError: no implicit conversion of nil into String
        /app/gems/thin-1.7.2/lib/rack/adapter/loader.rb:25:in `join'
        /app/gems/thin-1.7.2/lib/rack/adapter/loader.rb:24:in `guess'
        /app/gems/thin-1.7.2/lib/thin/controllers/controller.rb:74:in `start'
        /app/gems/rack-2.2.1/lib/rack/handler/thin.rb:27:in `run'
        /app/gems/rack-2.2.1/lib/rack/server.rb:327:in `start'
        /app/gems/rack-2.2.1/lib/rack/server.rb:168:in `start'
        /app/gems/rack-2.2.1/bin/rackup:5:in `<top (required)>'

  - name: slog-echo-nil-error
    repository: samber/slog-echo
    before: "v1.13.0"
    revision: "v1.14.0"
    fix: "4c52b9749bd9"
    cites_any:
      - middleware.go
    source: https://github.com/samber/slog-echo/issues/32
    traceback: |
      echo: http: panic serving [::1]:33510: runtime error: invalid memory address or nil pointer dereference
      goroutine 100 [running]:
      net/http.(*conn).serve.func1()
          /usr/lib/go/src/net/http/server.go:1898 +0xbe
      panic({0x104b440?, 0x1c63580?})
          /usr/lib/go/src/runtime/panic.go:770 +0x132
      app/server.slogEchoMiddleware.NewWithConfig.func1.1({0x1420ec0, 0xc0006b2140})
          /go/pkg/mod/github.com/samber/slog-echo@v1.14.0/middleware.go:292 +0x28ce

  - name: sqlparse-identifier-list
    repository: andialbrecht/sqlparse
    before: "0.1.15"
    revision: "0.1.18"
    fix: "bd3ef1c518b9"
    cites_any:
      - sqlparse/engine/grouping.py
    source: https://github.com/andialbrecht/sqlparse/issues/205
    traceback: |
      Traceback (most recent call last):
        File "/venv/site-packages/sqlparse/__init__.py", line 28, in parse
        File "/venv/site-packages/sqlparse/engine/__init__.py", line 55, in _group
        File "/venv/site-packages/sqlparse/engine/grouping.py", line 461, in group
        File "/venv/site-packages/sqlparse/engine/grouping.py", line 278, in group_identifier_list
        File "/venv/site-packages/sqlparse/sql.py", line 375, in group_tokens
      IndexError: list index out of range

  - name: tomlkit-pypy
    repository: python-poetry/tomlkit
    before: "0.5.1"
    revision: "0.5.2"
    fix: "c689081df41e"
    cites_any:
      - tomlkit/source.py
      - tomlkit/items.py
    source: https://github.com/python-poetry/tomlkit/issues/33
    traceback: |
      Traceback (most recent call last):
        File "/venv/site-packages/tomlkit/api.py", line 51, in parse
        File "/venv/site-packages/tomlkit/parser.py", line 153, in parse
        File "/venv/site-packages/tomlkit/parser.py", line 975, in _parse_table
      TypeError: 'NoneType' object is not iterable
