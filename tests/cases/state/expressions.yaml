# One field for each expression of cel.jsonl. Its defaults are the values that the expression reads.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: expressions.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Expression, plural: expressions}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          e0:
            type: object
            x-kubernetes-validations:
            - {rule: string(1000000.0) == '1e+06'}
          e1:
            type: object
            x-kubernetes-validations:
            - {rule: string(123456.0) == '123456'}
          e2:
            type: object
            x-kubernetes-validations:
            - {rule: string(0.00001) == '1e-05'}
          e3:
            type: object
            x-kubernetes-validations:
            - {rule: string(duration('90m')) == '5400s'}
          e4:
            type: object
            x-kubernetes-validations:
            - {rule: 'string(timestamp(''2024-01-01T02:00:00.50+02:00'')) == ''2024-01-01T02:00:00.5+02:00'''}
          e5:
            type: object
            x-kubernetes-validations:
            - {rule: 'timestamp(''2024-01-01T02:00:00+02:00'').getHours() == 0'}
          e6:
            type: object
            x-kubernetes-validations:
            - {rule: 'timestamp(''2024-07-01T12:00:00Z'').getHours(''America/New_York'') == 8'}
          e7:
            type: object
            x-kubernetes-validations:
            - {rule: 'timestamp(''2024-07-01T12:00:00Z'').getMinutes(''-01:30'') == 30'}
          e8:
            type: object
            x-kubernetes-validations:
            - {rule: 'timestamp(''2024-07-01T12:00:00Z'').getHours(''Mars/Base'') == 8'}
          e9:
            type: object
            x-kubernetes-validations:
            - {rule: 'timestamp(''2024-12-31T12:00:00Z'').getDayOfYear() == 365'}
          e10:
            type: object
            x-kubernetes-validations:
            - {rule: duration('1.5s').getMilliseconds() == 1500}
          e11:
            type: object
            x-kubernetes-validations:
            - {rule: 'timestamp(''9999-12-31T23:59:59Z'') + duration(''1s'') > timestamp(0)'}
          e12:
            type: object
            x-kubernetes-validations:
            - {rule: int(duration('1s')) == 1000000000}
          e13:
            type: object
            x-kubernetes-validations:
            - {rule: 'int(timestamp(''1970-01-01T00:01:00Z'')) == 60'}
          e14:
            type: object
            x-kubernetes-validations:
            - {rule: int(-1.9) == -1 && uint(1.9) == 1u}
          e15:
            type: object
            x-kubernetes-validations:
            - {rule: int(self.d * 1e30) > 0}
            properties:
              d: {type: number, default: 1.5}
          e16:
            type: object
            x-kubernetes-validations:
            - {rule: uint(self.n - 4) > 0u}
            properties:
              "n": {type: integer, default: 3}
          e17:
            type: object
            x-kubernetes-validations:
            - {rule: double(self.s) > 0.0}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e18:
            type: object
            x-kubernetes-validations:
            - {rule: double('1e3') == 1000.0 && double('inf') > 1e300}
          e19:
            type: object
            x-kubernetes-validations:
            - {rule: bool('T') && !bool('False')}
          e20:
            type: object
            x-kubernetes-validations:
            - {rule: -9223372036854775808 % (self.n - 4) == 0}
            properties:
              "n": {type: integer, default: 3}
          e21:
            type: object
            x-kubernetes-validations:
            - {rule: -9223372036854775808 / (self.n - 4) > 0}
            properties:
              "n": {type: integer, default: 3}
          e22:
            type: object
            x-kubernetes-validations:
            - {rule: -7 % 3 == -1 && -7 / 2 == -3}
          e23:
            type: object
            x-kubernetes-validations:
            - {rule: 1u - uint(self.n) > 0u}
            properties:
              "n": {type: integer, default: 3}
          e24:
            type: object
            x-kubernetes-validations:
            - {rule: self.n < 3.5 && self.d > 1 && 2u < self.n}
            properties:
              "n": {type: integer, default: 3}
              d: {type: number, default: 1.5}
          e25:
            type: object
            x-kubernetes-validations:
            - {rule: dyn(self.n) == 3.0}
            properties:
              "n": {type: integer, default: 3}
          e26:
            type: object
            x-kubernetes-validations:
            - {rule: dyn(self.s) != 3}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e27:
            type: object
            x-kubernetes-validations:
            - {rule: 1.0 / 0.0 > 1e308}
          e28:
            type: object
            x-kubernetes-validations:
            - {rule: (0.0 / 0.0) < self.d}
            properties:
              d: {type: number, default: 1.5}
          e29:
            type: object
            x-kubernetes-validations:
            - {rule: 0x1F == 31 && 1e2 == 100.0 && .5 == 0.5}
          e30:
            type: object
            x-kubernetes-validations:
            - {rule: b'\xff\001'.size() == 2 && '\u00e9'.size() == 1 && bytes('é').size() == 2}
          e31:
            type: object
            x-kubernetes-validations:
            - {rule: r'\d' == '\\d' && '''a'b''' == "a'b"}
          e32:
            type: object
            x-kubernetes-validations:
            - {rule: string(b'\xff' + bytes(self.s)) != ''}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e33:
            type: object
            x-kubernetes-validations:
            - {rule: '!!true && --1 == 1'}
          e34:
            type: object
            x-kubernetes-validations:
            - {rule: self.s.charAt(5) == '' && self.s.charAt(1) == 'é'}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e35:
            type: object
            x-kubernetes-validations:
            - {rule: self.s.charAt(6) == ''}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e36:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.s.indexOf(''l'', 3) == 3 && self.s.lastIndexOf(''l'', 2) == 2 && self.s.lastIndexOf('''') == 5'}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e37:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.s.indexOf(''l'', 9) == -1'}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e38:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.s.indexOf(''l'', -1) == 2'}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e39:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.s.substring(3, 2) == '''''}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e40:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.s.split('''') == [''h'', ''é'', ''l'', ''l'', ''o''] && self.s.split('''', 2) == [''h'', ''éllo'']'}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e41:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.s.split(''l'', 0) == [] && self.s.split(''l'', 2) == [''hé'', ''lo''] && ''''.split('','') == ['''']'}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e42:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.s.replace('''', ''-'', 2) == ''-h-éllo'' && self.s.replace(''l'', ''L'', -1) == ''héLLo'''}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e43:
            type: object
            x-kubernetes-validations:
            - {rule: self.s.upperAscii() == 'HéLLO' && ' \u00a0a\n'.trim() == 'a'}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e44:
            type: object
            x-kubernetes-validations:
            - {rule: '''%s %s %s''.format([self.l, self.m, 1.5]) == ''[3, 1, 2] {"a":"x", "b":"y"} 1.5'''}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
              m:
                type: object
                maxProperties: 9
                additionalProperties: {type: string, maxLength: 9}
                default:
                  a: x
                  b: "y"
          e45:
            type: object
            x-kubernetes-validations:
            - {rule: '''%.2f %f''.format([1234.567, 0.5]) == ''1,234.57 0.500000'''}
          e46:
            type: object
            x-kubernetes-validations:
            - {rule: '''%x %X %o %b %d%%''.format([-255, ''a'', 8, 5, 1u]) == ''-ff 61 10 101 1%'''}
          e47:
            type: object
            x-kubernetes-validations:
            - {rule: '''%s''.format([[1.5, ''a'', duration(''1s''), null]]) == ''[1.500000, "a", duration("1s"), null]'''}
          e48:
            type: object
            x-kubernetes-validations:
            - {rule: '''%d''.format([dyn(self.d)]) != '''''}
            properties:
              d: {type: number, default: 1.5}
          e49:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.s.matches(''^\\pL+$'') && !self.s.matches(''^\\w+$'') && matches(''A'', ''(?i)a'')'}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e50:
            type: object
            x-kubernetes-validations:
            - {rule: self.s.matches(self.s + '(')}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e51:
            type: object
            x-kubernetes-validations:
            - {rule: '''a1b22''.findAll(''[0-9]*'') == ['''', ''1'', ''22''] && ''ab''.findAll(''.'', 0) == []'}
          e52:
            type: object
            x-kubernetes-validations:
            - {rule: self.l.min() == 1 && self.l.max() == 3 && self.l.sum() == 6 && !self.l.isSorted()}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e53:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.l.filter(x, x > 5).sum() == 0'}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e54:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.l.filter(x, x > 5).map(x, double(x)).sum() + 1.0 == 1.0'}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e55:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.l.filter(x, x > 5).map(x, duration(''1s'')).sum() < duration(''1s'')'}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e56:
            type: object
            x-kubernetes-validations:
            - {rule: self.l.first().value() == 3 && self.l.last() == optional.of(2)}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e57:
            type: object
            x-kubernetes-validations:
            - {rule: '[optional.of(1), optional.none()].unwrapOpt() == [1]'}
          e58:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.l[3] == 0'}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e59:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.l[dyn(1u)] == 1'}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e60:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.l.exists(x, 6 / (x - 3) < 0)'}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e61:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.l.all(x, 6 / (x - 3) > 0)'}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e62:
            type: object
            x-kubernetes-validations:
            - {rule: '!self.l.all(x, 6 / (x - 3) > 0)'}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e63:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.l.exists_one(x, 6 / (x - 3) == -3)'}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e64:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.l.transformMapEntry(i, v, {v % 2: i}).size() == 2'}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e65:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.l.transformMap(i, v, v > 1, v * 2) == {0: 6, 2: 4}'}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e66:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.m.transformList(k, v, k + v).all(x, x in [''ax'', ''by''])'}
            properties:
              m:
                type: object
                maxProperties: 9
                additionalProperties: {type: string, maxLength: 9}
                default:
                  a: x
                  b: "y"
          e67:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.m.all(k, k in self.m) && self.m.a == ''x'' && !has(self.m.c) && self.m.map(k, k).size() == 2'}
            properties:
              m:
                type: object
                maxProperties: 9
                additionalProperties: {type: string, maxLength: 9}
                default:
                  a: x
                  b: "y"
          e68:
            type: object
            x-kubernetes-validations:
            - {rule: '{''a'': 1, ''a'': 2}.a == 2'}
          e69:
            type: object
            x-kubernetes-validations:
            - {rule: '{?''a'': self.m.?c, ''b'': ''y''}.size() == 1'}
            properties:
              m:
                type: object
                maxProperties: 9
                additionalProperties: {type: string, maxLength: 9}
                default:
                  a: x
                  b: "y"
          e71:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.m.?c.value() == '''''}
            properties:
              m:
                type: object
                maxProperties: 9
                additionalProperties: {type: string, maxLength: 9}
                default:
                  a: x
                  b: "y"
          e72:
            type: object
            x-kubernetes-validations:
            - {rule: '!optional.ofNonZeroValue('''').hasValue() && !optional.ofNonZeroValue([]).hasValue()'}
          e73:
            type: object
            x-kubernetes-validations:
            - {rule: optional.ofNonZeroValue(self.empty).hasValue()}
            properties:
              empty:
                type: array
                maxItems: 9
                items: {type: integer}
                default: []
          e74:
            type: object
            x-kubernetes-validations:
            - {rule: type(self.l) == list && type(self.m) == map && type(self.d) == double && type(type(1)) == type}
            properties:
              d: {type: number, default: 1.5}
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
              m:
                type: object
                maxProperties: 9
                additionalProperties: {type: string, maxLength: 9}
                default:
                  a: x
                  b: "y"
          e75:
            type: object
            x-kubernetes-validations:
            - {rule: type(duration('1s')) == google.protobuf.Duration}
          e76:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.set == [''b'', ''a'']'}
            properties:
              set:
                type: array
                maxItems: 9
                items: {type: string, maxLength: 9}
                x-kubernetes-list-type: set
                default: [a, b]
          e77:
            type: object
            x-kubernetes-validations:
            - {rule: '[''b'', ''a''] == self.set'}
            properties:
              set:
                type: array
                maxItems: 9
                items: {type: string, maxLength: 9}
                x-kubernetes-list-type: set
                default: [a, b]
          e78:
            type: object
            x-kubernetes-validations:
            - {rule: '(self.set + [''a'', ''c'']).size() == 3'}
            properties:
              set:
                type: array
                maxItems: 9
                items: {type: string, maxLength: 9}
                x-kubernetes-list-type: set
                default: [a, b]
          e79:
            type: object
            x-kubernetes-validations:
            - {rule: '([''a'', ''c''] + self.set).size() == 4'}
            properties:
              set:
                type: array
                maxItems: 9
                items: {type: string, maxLength: 9}
                x-kubernetes-list-type: set
                default: [a, b]
          e80:
            type: object
            x-kubernetes-validations:
            - {rule: (self.keyed + self.keyed).size() == 2}
            properties:
              keyed:
                type: array
                maxItems: 9
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, maxLength: 9}
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                default:
                - {name: a}
                - {name: b}
          e81:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.keyed[0].name == ''a'' && self.keyed[1] != self.keyed[0]'}
            properties:
              keyed:
                type: array
                maxItems: 9
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, maxLength: 9}
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                default:
                - {name: a}
                - {name: b}
          e82:
            type: object
            x-kubernetes-validations:
            - {rule: self.namespace == 'x' && self.__namespace__ == 'x'}
            properties:
              namespace: {type: string, maxLength: 9, default: x}
          e83:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.bytes == b''hi?'''}
            properties:
              bytes: {type: string, format: byte, maxLength: 9, default: aGk/}
          e84:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.day == timestamp(''2024-02-29T00:00:00Z'')'}
            properties:
              day:
                type: string
                format: date
                default: "2024-02-29"
          e85:
            type: object
            x-kubernetes-validations:
            - {rule: self.nothing == 'x'}
            properties:
              nothing: {type: string, maxLength: 9, nullable: true}
          e86:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.nulls[0] == ''x'' || self.nulls.size() == 1'}
            properties:
              nulls:
                type: array
                maxItems: 9
                items: {type: string, maxLength: 9, nullable: true}
                default: [null]
          e87:
            type: object
            x-kubernetes-validations:
            - {rule: 'sets.equivalent([1, 1], [1]) && sets.contains(self.l, []) && !sets.intersects([], self.l)'}
            properties:
              l:
                type: array
                maxItems: 9
                items: {type: integer}
                default: [3, 1, 2]
          e88:
            type: object
            x-kubernetes-validations:
            - {rule: 'url(''https://u@Example.com:8080/a b?x=1&x=2&y#f'').getQuery() == {''x'': [''1'', ''2''], ''y'': ['''']}'}
          e89:
            type: object
            x-kubernetes-validations:
            - {rule: 'url(''https://example.com/a b/%2F'').getEscapedPath() == ''/a%20b//'''}
          e90:
            type: object
            x-kubernetes-validations:
            - {rule: 'url(''https://[::1]:80/'').getHostname() == ''::1'' && url(''/p'').getHost() == '''''}
          e91:
            type: object
            x-kubernetes-validations:
            - {rule: 'isURL(''mailto:a'') && isURL(''/a'') && isURL(''*'') && !isURL(''a/b'') && !isURL('''')'}
          e92:
            type: object
            x-kubernetes-validations:
            - {rule: 'isURL(''https://a b/'') || isURL(''https://a:x/'') || isURL(''https://a/%zz'') || isURL(''https://a#f'')'}
          e93:
            type: object
            x-kubernetes-validations:
            - {rule: 'isURL(''https://[a]/'')'}
          e94:
            type: object
            x-kubernetes-validations:
            - {rule: 'url(''https://a/b'') == url(''HTTPS://a/b'')'}
          e95:
            type: object
            x-kubernetes-validations:
            - {rule: quantity('1Ki').isInteger() && !quantity('1.5Ki').isInteger() && quantity('1.5k').isInteger()}
          e96:
            type: object
            x-kubernetes-validations:
            - {rule: quantity('1Ei').isInteger()}
          e97:
            type: object
            x-kubernetes-validations:
            - {rule: quantity('100Ti').isInteger()}
          e98:
            type: object
            x-kubernetes-validations:
            - {rule: quantity('10Ti').isInteger() && quantity('1e18').isInteger() && !quantity('1e19').isInteger()}
          e99:
            type: object
            x-kubernetes-validations:
            - {rule: quantity('1.0').isInteger()}
          e100:
            type: object
            x-kubernetes-validations:
            - {rule: quantity('0m').isInteger()}
          e101:
            type: object
            x-kubernetes-validations:
            - {rule: quantity('500m').add(quantity('500m')).isInteger()}
          e102:
            type: object
            x-kubernetes-validations:
            - {rule: quantity('1k').sub(1).asInteger() == 999 && sign(quantity('-1m')) == -1}
          e103:
            type: object
            x-kubernetes-validations:
            - {rule: quantity('100m').asApproximateFloat() == 0.1 && quantity('1Mi') == quantity('1024Ki')}
          e104:
            type: object
            x-kubernetes-validations:
            - {rule: quantity('300m').asApproximateFloat() == 0.3}
          e105:
            type: object
            x-kubernetes-validations:
            - {rule: quantity('700m').asApproximateFloat() == 0.7}
          e106:
            type: object
            x-kubernetes-validations:
            - {rule: isQuantity('Mi') && !isQuantity('1 Mi') && !isQuantity('') && !isQuantity('1K')}
          e107:
            type: object
            x-kubernetes-validations:
            - {rule: 'string(ip(''2001:DB8:0:0:1:0:0:1'')) == ''2001:db8::1:0:0:1'' && ip(''::1'').isLoopback()'}
          e108:
            type: object
            x-kubernetes-validations:
            - {rule: 'ip(''169.254.0.1'').isLinkLocalUnicast() && ip(''ff02::1'').isLinkLocalMulticast() && !ip(''255.255.255.255'').isGlobalUnicast()'}
          e109:
            type: object
            x-kubernetes-validations:
            - {rule: 'isIP(''fe80::1%eth0'') || isIP(''1.2.3'') || isIP(''::ffff:1.2.3.4'')'}
          e110:
            type: object
            x-kubernetes-validations:
            - {rule: 'ip.isCanonical(''::1.2.3.4'')'}
          e111:
            type: object
            x-kubernetes-validations:
            - {rule: 'cidr(''10.0.0.1/8'').containsCIDR(''10.1.0.0/16'') && !cidr(''10.0.0.0/8'').containsIP(''::1'') && string(cidr(''10.0.0.1/8'').masked()) == ''10.0.0.0/8'''}
          e112:
            type: object
            x-kubernetes-validations:
            - {rule: cidr('0.0.0.0/0').containsIP(self.s)}
            properties:
              s: {type: string, maxLength: 9, default: héllo}
          e113:
            type: object
            x-kubernetes-validations:
            - {rule: isCIDR('10.0.0.0/08') || isCIDR('10.0.0.0/33') || isCIDR('10.0.0.0')}
          e114:
            type: object
            x-kubernetes-validations:
            - {rule: semver('1.0.0-alpha.2').isLessThan(semver('1.0.0-alpha.10')) && semver('1.0.0+a') == semver('1.0.0+b')}
          e115:
            type: object
            x-kubernetes-validations:
            - {rule: 'semver(''v01.02'', true).compareTo(semver(''1.2.0'')) == 0 && !isSemver(''1-a'', true) && !isSemver(''1.0.0-01'')'}
          e116:
            type: object
            x-kubernetes-validations:
            - {rule: '!format.dns1123LabelPrefix().validate(''a-'').hasValue() && format.dns1035LabelPrefix().validate(''1a-'').hasValue()'}
          e117:
            type: object
            x-kubernetes-validations:
            - {rule: '!format.qualifiedName().validate(''a.b/C_d'').hasValue() && format.labelValue().validate(''-'').hasValue()'}
            properties:
              d: {type: number, default: 1.5}
          e118:
            type: object
            x-kubernetes-validations:
            - {rule: format.byte().validate('').hasValue() && format.uri().validate('a').hasValue() && !format.uuid().validate('123e4567e89b12d3a456426614174000').hasValue()}
          e119:
            type: object
            x-kubernetes-validations:
            - {rule: '!format.date().validate(''2024-02-29'').hasValue() && format.datetime().validate(''2024-02-29'').hasValue() && !format.named(''x'').hasValue()'}
          e120:
            type: object
            x-kubernetes-validations:
            - {rule: format.dns1123Label().validate('A_').value().size() == 1}
          e121:
            type: object
            x-kubernetes-validations:
            - {rule: "'%e'.format([1052.032911275]) == '1.052033×10⁰³'"}
          e122:
            type: object
            x-kubernetes-validations:
            - {rule: "'%.16e'.format([-0.00012345678]) == ' -1.234568×10⁻⁰⁴'"}
          e123:
            type: object
            x-kubernetes-validations:
            - {rule: "'%e %e'.format([9.9999999, 1.5e123]) == '1.000000×10⁰¹ 1.500000×10¹²³'"}
          e124:
            type: object
            x-kubernetes-validations:
            - {rule: "'%e|%f|%f'.format(['NaN', '-Infinity', -0.0]) == '   NaN|-∞|0.000000'"}
          e125:
            type: object
            x-kubernetes-validations:
            - {rule: "'%e'.format([1500.0]) == '1.500000e+03'"}
          e126:
            type: object
            x-kubernetes-validations:
            - {rule: "'%f'.format(['1.5']) != ''"}
          e127:
            type: object
            x-kubernetes-validations:
            - {rule: "double('example' + '') > 0.0"}
