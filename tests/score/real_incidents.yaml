# Real regressions in public repositories, for `make score`. To add one, append an entry with:
#
#   name, repository    a name of its own, and OWNER/NAME on GitHub
#   before, revision    the last release known to work, and the one that failed
#   fix, cites_any      the fix's commit, and the source files at fault (model-labelled, from it)
#   source, traceback   where the traceback is published, and its text
#
# Projects that are not listed as tuned on or scored before are reported apart, as unseen. Score
# those once, and add them to `tuned_on` if you then change a rule or a weight.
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

  # Held aside, and scored once. These are all the closed reports in a series of issue searches that
  # blamed a release, showed an error with a frame in the project, and have a fix in its history.
  # Where a report names no release that worked, `before` is one from before the faulty change.
  - name: awsutils-string-pointer
    repository: cloudposse/terraform-provider-awsutils
    before: "0.19.1"
    revision: "v0.20.0"
    fix: "4621c6f4439b"
    cites_any:
      - internal/provider/provider.go
    source: https://github.com/cloudposse/terraform-provider-awsutils/issues/82
    traceback: |
      panic: interface conversion: interface {} is string, not *string
      goroutine 388 [running]:
      github.com/cloudposse/terraform-provider-awsutils/internal/provider.providerConfigure({0xb11a0a0, 0xc000a75290}, 0xc00098f900, {0xc00098d4b0, 0x5})
          github.com/cloudposse/terraform-provider-awsutils/internal/provider/provider.go:284 +0x1185
      github.com/cloudposse/terraform-provider-awsutils/internal/provider.New.func1({0xb11a0a0?, 0xc000a75290?}, 0xc000a75290?)
          github.com/cloudposse/terraform-provider-awsutils/internal/provider/provider.go:270 +0x45

  - name: beakerx-empty-values
    repository: twosigma/beakerx
    before: "0.9.1"
    revision: "0.11.1"
    fix: "4c4192c8a25c"
    cites_any:
      - kernel/base/src/main/java/com/twosigma/beakerx/table/TableDisplay.java
    source: https://github.com/twosigma/beakerx/issues/6690
    traceback: |
      java.lang.NullPointerException
          at com.twosigma.beakerx.table.TableDisplay.<init>(TableDisplay.java:182)
          at com.twosigma.beakerx.table.TableDisplay.<init>(TableDisplay.java:135)
          at com.twosigma.beakerx.table.TableDisplay.<init>(TableDisplay.java:216)
          at tech.tablesaw.beakerx.TablesawDisplayer$1.display(TablesawDisplayer.java:34)
          at tech.tablesaw.beakerx.TablesawDisplayer$1.display(TablesawDisplayer.java:28)
          at jupyter.Displayers.display(Displayers.java:62)
          at com.twosigma.beakerx.SerializeToString.getMimeContainer(SerializeToString.java:84)
          at com.twosigma.beakerx.SerializeToString.doit(SerializeToString.java:46)
          at com.twosigma.beakerx.kernel.msg.MessageCreator.createFinishResult(MessageCreator.java:271)
          at com.twosigma.beakerx.kernel.msg.MessageCreator.createResultForSupportedStatus(MessageCreator.java:183)
          at com.twosigma.beakerx.kernel.msg.MessageCreator.createMessage(MessageCreator.java:173)

  - name: bootstrap-sass-nil-context
    repository: twbs/bootstrap-sass
    before: "v2.3.1.0"
    revision: "v2.3.1.2"
    fix: "91a628ffa080"
    cites_any:
      - lib/bootstrap-sass/compass_functions.rb
    source: https://github.com/twbs/bootstrap-sass/issues/371
    traceback: |
      NoMethodError on line ["17"] of /app/gems/bootstrap-sass-2.3.1.2/lib/bootstrap-sass/compass_functions.rb: undefined method `[]' for nil:NilClass

  - name: cbapi-is-signed
    repository: carbonblack/cbapi-python
    before: "1.2.0"
    revision: "1.3.2"
    fix: "0c707946204e"
    cites_any:
      - src/cbapi/response/models.py
    source: https://github.com/carbonblack/cbapi-python/issues/84
    traceback: |
      Traceback (most recent call last):
        File "/venv/site-packages/cbapi/oldmodels.py", line 131, in __getattr__
        File "/venv/site-packages/cbapi/response/models.py", line 2356, in unsigned_modloads
        File "/venv/site-packages/cbapi/response/models.py", line 2356, in <listcomp>
        File "/venv/site-packages/cbapi/response/models.py", line 2825, in is_signed
        File "/venv/site-packages/cbapi/oldmodels.py", line 131, in __getattr__
      AttributeError: 'Binary' object has no attribute 'is_signed'

  - name: eml-parser-import
    repository: GOVCERT-LU/eml_parser
    before: "v1.5"
    revision: "v1.6"
    fix: "d3f2bbbab725"
    cites_any:
      - eml_parser/__init__.py
    source: https://github.com/GOVCERT-LU/eml_parser/issues/7
    traceback: |
      ImportError                               Traceback (most recent call last)
      <ipython-input-1-dbfbe77cbceb> in <module>()
      /venv/site-packages/eml_parser/__init__.py in <module>()
      ImportError: cannot import name 'version'

  - name: es-x-null-key
    repository: eslint-community/eslint-plugin-es-x
    before: "v8.3.1"
    revision: "v8.4.0"
    fix: "95dc0065061e"
    cites_any:
      - lib/util/get-property-key-value.js
    source: https://github.com/eslint-community/eslint-plugin-es-x/issues/233
    traceback: |
      TypeError: Cannot read properties of null (reading 'value')
      Occurred while linting /app/configurator.js:13
      Rule: "es/no-nonstandard-array-prototype-properties"
          at getStaticKeyValue (/app/node_modules/eslint-plugin-es-x/lib/util/get-property-key-value.js:60:24)
          at getPropertyKeyValue (/app/node_modules/eslint-plugin-es-x/lib/util/get-property-key-value.js:25:24)
          at MemberExpression (/app/node_modules/eslint-plugin-es-x/lib/util/define-nonstandard-prototype-properties-handler/index.js:51:34)
          at /app/node_modules/eslint/lib/linter/timing.js:142:28
          at ruleErrorHandler (/app/node_modules/eslint/lib/linter/linter.js:1098:48)
          at /app/node_modules/eslint/lib/linter/safe-emitter.js:45:58

  - name: exec-maven-hidden-session
    repository: mojohaus/exec-maven-plugin
    before: "3.3.0"
    revision: "3.4.0"
    fix: "a8c4f94c668c"
    cites_any:
      - src/main/java/org/codehaus/mojo/exec/ExecMojo.java
    source: https://github.com/mojohaus/exec-maven-plugin/pull/439
    traceback: |
      java.lang.NullPointerException: Cannot invoke "org.apache.maven.execution.MavenSession.getRepositorySession()" because the return value of "org.codehaus.mojo.exec.AbstractExecMojo.getSession()" is null
          at org.codehaus.mojo.exec.AbstractExecMojo.resolveExecutableDependencies (AbstractExecMojo.java:346)
          at org.codehaus.mojo.exec.AbstractExecMojo.determineRelevantPluginDependencies (AbstractExecMojo.java:319)
          at org.codehaus.mojo.exec.ExecMojo.computePath (ExecMojo.java:702)
          at org.codehaus.mojo.exec.ExecMojo.computeClasspathString (ExecMojo.java:676)
          at org.codehaus.mojo.exec.ExecMojo.handleArguments (ExecMojo.java:605)
          at org.codehaus.mojo.exec.ExecMojo.execute (ExecMojo.java:391)

  - name: fig-include-config
    repository: mfoemmel/fig
    before: "v0.1.35"
    revision: "v0.1.36"
    fix: "d4cc784bdc9c"
    cites_any:
      - bin/fig
    source: https://github.com/mfoemmel/fig/issues/66
    traceback: |
      /app/gems/fig-0.1.36/bin/fig:186:in `include_config': wrong number of arguments (4 for 5) (ArgumentError)
          from /app/gems/fig-0.1.36/bin/fig:186
          from /app/bin//fig:19:in `load'
          from /app/bin//fig:19

  - name: git-updater-null-sort
    repository: afragen/git-updater
    before: "12.19.0"
    revision: "12.20.0"
    fix: "7173d1648404"
    cites_any:
      - src/Git_Updater/Traits/API_Common.php
    source: https://github.com/afragen/git-updater/issues/1114
    traceback: |
      Fatal error: Uncaught TypeError: uksort(): Argument #1 ($array) must be of type array, null given in /app/plugins/git-updater/src/Git_Updater/Traits/API_Common.php:83 Stack trace: #0 /app/plugins/git-updater/src/Git_Updater/Traits/API_Common.php(83): uksort() #1 /app/plugins/git-updater/src/Git_Updater/Traits/API_Common.php(471): Fragen\Git_Updater\API\API->parse_release_asset() #2 /app/plugins/git-updater/src/Git_Updater/API/GitHub_API.php(118): Fragen\Git_Updater\API\API->get_api_release_assets() #3 /app/plugins/git-updater/src/Git_Updater/API/GitHub_API.php(155): Fragen\Git_Updater\API\GitHub_API->get_release_assets() #4 /app/plugins/git-updater/src/Git_Updater/Base.php(332): Fragen\Git_Updater\API\GitHub_API->construct_download_link()

  - name: gopher64-slice-order
    repository: gopher64/gopher64
    before: "v0.1.16"
    revision: "v0.1.17"
    fix: "d9a08f112d09"
    cites_any:
      - src/device/rsp_su_instructions.rs
    source: https://github.com/gopher64/gopher64/issues/147
    traceback: |
      thread 'main' panicked at src/device/rsp_su_instructions.rs:1143:23:
      slice index starts at 4080 but ends at 0
      stack backtrace:
         0: rust_begin_unwind
         1: core::panicking::panic_fmt
         2: core::slice::index::slice_index_order_fail::do_panic::runtime
         3: core::slice::index::slice_index_order_fail
         4: gopher64::device::rsp_su_instructions::sqv
         5: gopher64::device::rsp_interface::do_task
         6: gopher64::device::run_game
         7: gopher64::main

  - name: jsdoc-reduced-node
    repository: gajus/eslint-plugin-jsdoc
    before: "v24.0.2"
    revision: "v24.0.4"
    fix: "be8d9a3d2e2a"
    cites_any:
      - src/eslint/getJSDocComment.js
    source: https://github.com/gajus/eslint-plugin-jsdoc/issues/528
    traceback: |
      TypeError: Cannot read property 'type' of null
      Occurred while linting /app/src/file.js:24
          at getReducedASTNode (/app/node_modules/eslint-plugin-jsdoc/dist/eslint/getJSDocComment.js:162:29)
          at *:not(Program) (/app/node_modules/eslint-plugin-jsdoc/dist/iterateJsdoc.js:553:70)
          at /app/node_modules/eslint/lib/linter/safe-emitter.js:45:58
          at Array.forEach (<anonymous>)
          at Object.emit (/app/node_modules/eslint/lib/linter/safe-emitter.js:45:38)

  - name: nuclei-nil-map
    repository: projectdiscovery/nuclei
    before: "v3.1.10"
    revision: "v3.2.1"
    fix: "59a624f2bdba"
    cites_any:
      - pkg/protocols/http/request.go
      - pkg/templates/cluster.go
    source: https://github.com/projectdiscovery/nuclei/issues/4902
    traceback: |
      panic: assignment to entry in nil map
      goroutine 39766 [running]:
      github.com/projectdiscovery/nuclei/v3/pkg/templates.(*ClusterExecuter).Execute.func1(0xc014042aa0)
          /go/pkg/mod/github.com/projectdiscovery/nuclei/v3@v3.2.1/pkg/templates/cluster.go:257 +0x1a5
      github.com/projectdiscovery/nuclei/v3/pkg/protocols/http.(*Request).ExecuteWithResults.func1.1(0xc014042aa0)
          /go/pkg/mod/github.com/projectdiscovery/nuclei/v3@v3.2.1/pkg/protocols/http/request.go:436 +0x437
      github.com/projectdiscovery/nuclei/v3/pkg/protocols/http.(*Request).executeRequest(0xc00ddfc1e0, 0xc00a7fd890, 0xc0137e9e00, 0xc012504240, 0x0, 0xc015907af0, 0x1)
          /go/pkg/mod/github.com/projectdiscovery/nuclei/v3@v3.2.1/pkg/protocols/http/request.go:706 +0x3585

  - name: oracledb-exporter-nil-map
    repository: iamseth/oracledb_exporter
    before: "0.4.4"
    revision: "0.5.0"
    fix: "99d5a4495b92"
    cites_any:
      - collector/collector.go
    source: https://github.com/iamseth/oracledb_exporter/issues/321
    traceback: |
      github.com/iamseth/oracledb_exporter/collector.(*Exporter).checkIfMetricsChanged(0xc000290000)
          /go/src/oracledb_exporter/collector/collector.go:353 +0x3e5
      panic: assignment to entry in nil map

  - name: php-matcher-empty-pattern
    repository: coduo/php-matcher
    before: "2.4.0"
    revision: "3.0.0"
    fix: "590eb82e1404"
    cites_any:
      - src/Parser.php
    source: https://github.com/coduo/php-matcher/issues/124
    traceback: |
      PHP Fatal error:  Uncaught TypeError: Argument 1 passed to Coduo\PHPMatcher\Parser::unexpectedSyntaxError() must be of the type array, null given, called in vendor/coduo/php-matcher/src/Parser.php on line 62 and defined in vendor/coduo/php-matcher/src/Parser.php:248
      Stack trace:
      #0 vendor/coduo/php-matcher/src/Parser.php(62): Coduo\PHPMatcher\Parser->unexpectedSyntaxError(NULL, '@type@ pattern')
      #1 vendor/coduo/php-matcher/src/Parser.php(50): Coduo\PHPMatcher\Parser->getPattern()
      #2 vendor/coduo/php-matcher/src/Parser.php(29): Coduo\PHPMatcher\Parser->getAST('')
      #3 vendor/coduo/php-matcher/src/Matcher/StringMatcher.php(43): Coduo\PHPMatcher\Parser->hasValidSyntax('')
      #4 vendor/coduo/php-matcher/src/Matcher/ChainMatcher.php(32): Coduo\PHPMatcher\Matcher\StringMatcher->canMatch('')

  - name: phpdd-implode-check
    repository: wapmorgan/PhpDeprecationDetector
    before: "2.0.24"
    revision: "2.0.28"
    fix: "6800e04e274d"
    cites_any:
      - data/8.0.php
    source: https://github.com/wapmorgan/PhpDeprecationDetector/issues/66
    traceback: |
      PHP Fatal error:  Uncaught TypeError: Argument 1 passed to wapmorgan\PhpCodeFixer\PhpCodeFixer::trimSpaces() must be of the type array, string given, called in phar:///app/phpdd.phar/data/implode_param_order_check.php on line 17 and defined in phar:///app/phpdd.phar/src/PhpCodeFixer.php:275
      Stack trace:
      #0 phar:///app/phpdd.phar/data/implode_param_order_check.php(17): wapmorgan\PhpCodeFixer\PhpCodeFixer::trimSpaces()
      #1 phar:///app/phpdd.phar/src/PhpCodeFixer.php(301): wapmorgan\PhpCodeFixer\implode_param_order_check()
      #2 phar:///app/phpdd.phar/src/PhpCodeFixer.php(544): wapmorgan\PhpCodeFixer\PhpCodeFixer::callFunctionUsageChecker()
      #3 phar:///app/phpdd.phar/src/PhpCodeFixer.php(219): wapmorgan\PhpCodeFixer\PhpCodeFixer->analyzeFunctionsUsage()

  - name: piprot-version-arguments
    repository: sesh/piprot
    before: "9b71eb974868"
    revision: "d99491093d1d"
    fix: "2f713b3b2cd9"
    cites_any:
      - piprot/piprot.py
    source: https://github.com/sesh/piprot/issues/47
    traceback: |
      Traceback (most recent call last):
        File "/venv/bin/piprot", line 11, in <module>
        File "/venv/site-packages/piprot/piprot.py", line 442, in piprot
        File "/venv/site-packages/piprot/piprot.py", line 272, in main
        File "/venv/site-packages/piprot/piprot.py", line 181, in get_version_and_release_date
        File "/venv/site-packages/piprot/piprot.py", line 181, in <dictcomp>
        File "/venv/site-packages/piprot/piprot.py", line 86, in parse_version
      TypeError: __init__() takes exactly 3 arguments (2 given)

  - name: pscale-nil-handler
    repository: planetscale/cli
    before: "v0.214.0"
    revision: "v0.215.0"
    fix: "3d8dfbd3907c"
    cites_any:
      - go.mod
      - internal/proxyutil/psdb.go
    source: https://github.com/planetscale/cli/issues/939
    traceback: |
      panic: runtime error: invalid memory address or nil pointer dereference
      goroutine 1 [running]:
      go.uber.org/zap/exp/zapslog.NewHandler(...)
          go.uber.org/zap/exp@v0.3.0/zapslog/handler.go:59
      github.com/planetscale/cli/internal/proxyutil.New({0x14000488000, {0x0, 0x0}, {0x140003140c0, 0x16}, {0x140003140d8, 0x14}, {0x1400013e000, 0x35}})
          github.com/planetscale/cli/internal/proxyutil/psdb.go:23 +0xb8
      github.com/planetscale/cli/internal/cmd/connect.ConnectCmd.func1(0x14000406f00?, {0x140000cf1a0, 0x2, 0x104f14532?})
          github.com/planetscale/cli/internal/cmd/connect/connect.go:158 +0x850
      github.com/spf13/cobra.(*Command).execute(0x1400040d508, {0x1400003c0a0, 0x6, 0x6})
          github.com/spf13/cobra@v1.8.1/command.go:985 +0x834

  - name: rfc6902-compile-target
    repository: chbrown/rfc6902
    before: "v2.1.0"
    revision: "v2.2.0"
    fix: "1920abecdc80"
    cites_any:
      - package.json
      - tsconfig.json
    source: https://github.com/chbrown/rfc6902/issues/24
    traceback: |
      /app/node_modules/rfc6902/pointer.js:41
      SyntaxError: Unexpected token =

  - name: sponsorblock-singleton
    repository: wasi-master/sponsorblock.py
    before: "61c347fa727f"
    revision: "1e6955c52b56"
    fix: "46ea51c52c64"
    cites_any:
      - sponsorblock/utils.py
    source: https://github.com/wasi-master/sponsorblock.py/issues/3
    traceback: |
      Traceback (most recent call last):
        File "<stdin>", line 1, in <module>
        File "C:\venv\lib\site-packages\sponsorblock\utils.py", line 124, in __call__
      AttributeError: type object 'Client' has no attribute '_instances'

  - name: violations-junit-path
    repository: tomasbjerre/violations-lib
    before: "1.129"
    revision: "1.134"
    fix: "893e64079ff1"
    cites_any:
      - src/main/java/se/bjurr/violations/lib/parsers/JUnitParser.java
    source: https://github.com/tomasbjerre/violations-lib/issues/113
    traceback: |
      java.lang.StringIndexOutOfBoundsException: String index out of range: -1
          at java.lang.String.substring(String.java:1967)
          at se.bjurr.violations.lib.parsers.JUnitParser.findFilePathInContent(JUnitParser.java:113)
          at se.bjurr.violations.lib.parsers.JUnitParser.parseFailure(JUnitParser.java:67)
          at se.bjurr.violations.lib.parsers.JUnitParser.parseReportOutput(JUnitParser.java:42)
          at edu.hm.hafner.analysis.parser.violations.AbstractViolationAdapter.parse(AbstractViolationAdapter.java:35)

  - name: vulnz-install
    repository: jeremylong/open-vulnerability-cli
    before: "v6.1.7"
    revision: "v8.0.0"
    fix: "65e453f0e16b"
    cites_any:
      - vulnz/src/main/java/io/github/jeremylong/vulnz/cli/commands/InstallCommand.java
    source: https://github.com/jeremylong/open-vulnerability-cli/issues/295
    traceback: |
      java.lang.StringIndexOutOfBoundsException: begin 0, end -1, length 170
          at java.base/java.lang.String.checkBoundsBeginEnd(String.java:4606)
          at java.base/java.lang.String.substring(String.java:2709)
          at io.github.jeremylong.vulnz.cli.commands.InstallCommand.call(InstallCommand.java:66)
          at io.github.jeremylong.vulnz.cli.commands.InstallCommand.call(InstallCommand.java:39)
          at picocli.CommandLine.executeUserObject(CommandLine.java:2045)
          at picocli.CommandLine.access$1500(CommandLine.java:148)
