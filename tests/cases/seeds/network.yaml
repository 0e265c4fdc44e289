apiVersion: v1
kind: Service
metadata:
  name: balanced
  annotations: {service.kubernetes.io/topology-mode: Auto, service.kubernetes.io/topology-aware-hints: Auto}
spec:
  type: LoadBalancer
  loadBalancerClass: example.com/balancer
  loadBalancerSourceRanges: [192.0.2.0/24]
  externalTrafficPolicy: Local
  healthCheckNodePort: 31900
  externalIPs: [192.0.2.8]
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
  trafficDistribution: PreferClose
  selector: {app: web}
  ports:
  - {name: http, port: 80, targetPort: http, nodePort: 31901, appProtocol: http}
  - {name: quic, port: 80, protocol: UDP, nodePort: 31901}
---
apiVersion: v1
kind: Service
metadata:
  name: annotated
  annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: "192.0.2.0/24, 198.51.100.0/24"}
spec: {type: LoadBalancer, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: pinned}
spec: {clusterIP: 10.96.0.77, clusterIPs: [10.96.0.77], ipFamilies: [IPv4], ipFamilyPolicy: SingleStack, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec: {clusterIP: None, ipFamilies: [IPv6, IPv4]}
---
apiVersion: v1
kind: Endpoints
metadata: {name: ledger}
subsets:
- addresses: [{ip: 192.0.2.10, hostname: ledger-0, nodeName: node-1}]
  notReadyAddresses: [{ip: "2001:db8::1"}]
  ports: [{name: sql, port: 5432, appProtocol: postgres}, {name: admin, port: 8080}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: ledger}
addressType: IPv6
ports: [{name: sql, port: 5432}, {port: 8080}]
endpoints:
- addresses: ["2001:db8::1"]
  hostname: ledger-0
  nodeName: node-1
  hints: {forZones: [{name: zone-a}], forNodes: [{name: node-1}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop}
spec:
  ingressClassName: nginx
  defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: assets}}
  tls: [{hosts: ["*.example.com"], secretName: shop-tls}]
  rules:
  - host: shop.example.com
    http:
      paths:
      - {path: /api/v1, pathType: Prefix, backend: {service: {name: api, port: {name: http}}}}
      - {path: /, pathType: ImplementationSpecific, backend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: nginx}
spec:
  controller: k8s.io/ingress-nginx
  parameters: {apiGroup: example.com, kind: Settings, name: edge, scope: Namespace, namespace: edge}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec:
  podSelector: {matchLabels: {app: web}}
  policyTypes: [Ingress, Egress]
  ingress:
  - from: [{podSelector: {matchLabels: {app: edge}}, namespaceSelector: {}}, {ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]
    ports: [{port: http}]
  egress:
  - to: [{ipBlock: {cidr: "2001:db8::/32", except: ["2001:db8:1::/48"]}}]
    ports: [{port: 8000, endPort: 9000, protocol: UDP}]
