apiVersion: v1
kind: Service
metadata:
  name: conjugate
  labels:
    app.kubernetes.io/name: conjugate
spec:
  selector:
    app.kubernetes.io/name: conjugate
  ports:
    - name: http
      port: 80
      targetPort: http
