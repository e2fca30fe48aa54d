;;; emacs.el --- open a core in gdb-mi, as M-x gdb does -*- lexical-binding: t -*-

;; Takes the debugger's command line from $DEBUGGER.  Prints the buffers of threads and frames,
;; and the elements of a watched vector.

(require 'gdb-mi)
(require 'speedbar)

(defun await (what predicate)
  "Serve the debugger until PREDICATE holds, or fail for lack of WHAT."
  (let ((deadline (+ (float-time) 30)))
    (while (not (funcall predicate))
      (when (> (float-time) deadline)
        (error "No %s; the console has: %s" what
               (with-current-buffer gud-comint-buffer (buffer-string))))
      (accept-process-output nil 0.05))))

(defun await-replies ()
  (await "reply" (lambda () (null gdb-handler-list))))

(defun show-buffer (kind pattern)
  "Print the buffer of that KIND, once PATTERN is in it."
  (let ((buffer (gdb-get-buffer-create kind)))
    (await pattern (lambda () (with-current-buffer buffer (string-match pattern (buffer-string)))))
    (princ (with-current-buffer buffer (concat (buffer-string) "\n")))))

;; The speedbar needs a frame, which a batch run lacks.
(advice-add 'speedbar :override #'ignore)
(advice-add 'gdb-speedbar-update :override #'ignore)

(gdb (getenv "DEBUGGER"))
(await "prompt" (lambda () (not gdb-first-prompt)))
(await-replies)
(show-buffer 'gdb-threads-buffer "spin")
(show-buffer 'gdb-stack-buffer "main")

(with-current-buffer gud-comint-buffer
  (goto-char (point-max))
  (insert "frame 2")
  (comint-send-input))
(await "frame of main" (lambda () (equal gdb-selected-frame "main")))
(show-buffer 'gdb-locals-buffer "primes")
(show-buffer 'gdb-disassembly-buffer "call")

(with-temp-buffer
  (insert "primes")
  (goto-char (point-min))
  (gud-watch))
(await "variable" (lambda () gdb-var-list))
(gdb-var-list-children (caar gdb-var-list))
(await "children" (lambda () (cdr gdb-var-list)))
(dolist (variable (cdr gdb-var-list))
  (princ (format "%s = %s\n" (nth 1 variable) (nth 4 variable))))
