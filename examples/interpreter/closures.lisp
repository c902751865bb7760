; Each call of `adder` branches from one environment, and each closure keeps its own `n`.
(define adder (lambda (n) (lambda (x) (+ x n))))
(define add1 (adder 1))
(define add10 (adder 10))
(add1 (add10 100))                              ; 111

; An inner binding hides an outer one, and leaves it whole.
(let x 1 (+ (let x 20 x) x))                    ; 21

; A closure keeps the version that it saw.
(define rate 2)
(define scale (lambda (x) (* x rate)))
(define rate 1000)
(scale 21)                                      ; 42

; No lookup needs these three bindings, so they never leave the client.
(let a 1 (let b 2 (let c 3 7)))                 ; 7

(define fib (lambda (n) (if (< n 2) n (+ (fib (- n 1)) (fib (- n 2))))))
(fib 10)                                        ; 55

; The collector has run by now, and has kept what the closures need.
(add10 (scale 5))                               ; 20
